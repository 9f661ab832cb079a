import type { RequestOf } from '#core/protocol/app/service.ts';
import { reportError } from '../base/notices.ts';
import { api, startup, stream } from '../../platform/api.ts';

/** Samples and examples cannot be overwritten, only saved under another name. */
export function isBundled(path: string): boolean {
  return [startup.samplesFolder, startup.examplesFolder].some(
    (folder) => path.startsWith(folder) && /[\\/]/.test(path.charAt(folder.length)),
  );
}

/** Asks where, and writes there. Null when the user cancels. */
export async function saveAs(
  dialog: RequestOf<'chooseSavePath'>,
  contents: string | Uint8Array<ArrayBuffer>,
): Promise<string | null> {
  const path = await api.chooseSavePath(dialog);
  if (path !== null) await api.writeFile({ path, contents });
  return path;
}

/** The app's own saves count as changes too. Returns the function that ends the watch. */
export function watchFile(path: string, onChange: () => void): () => void {
  const watch = new AbortController();
  const changes = stream('watchFile', { path }, watch.signal);
  (async () => {
    while (!(await changes.next()).done && !watch.signal.aborted) onChange();
  })().catch(reportError);
  return () => watch.abort();
}
