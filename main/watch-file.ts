import { unwatchFile, watchFile } from 'node:fs';
import { Mailbox } from './mailbox.ts';

const POLL_MS = 250;

/**
 * Polls by name. A watch on the file itself dies when an editor saves by renaming, and one on its
 * folder misses symbolic links, network mounts and a folder that is replaced.
 */
export async function* changesTo(path: string, signal: AbortSignal): AsyncGenerator<null> {
  const changes = new Mailbox<null>();
  const onChange = (): void => {
    if (changes.size === 0) changes.put(null);
  };
  watchFile(path, { interval: POLL_MS, persistent: false }, onChange);
  try {
    yield* changes.each(signal);
  } finally {
    unwatchFile(path, onChange);
  }
}
