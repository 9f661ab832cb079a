/** Brings ssh's questions to a window, by way of assets/askpass.sh and a socket in a private folder. */
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { SshQuestion } from '#core/protocol/machines.ts';
import { installation, plainNode } from '#system/installation/index.ts';
import { makeScratchFolder } from '#system/scratch.ts';

/** Gives null where the user declines. The signal aborts when ssh no longer waits. */
export type Ask = (question: SshQuestion, over: AbortSignal) => Promise<string | null>;

export interface Askpass {
  env: NodeJS.ProcessEnv;
  close(): void;
}

function questionIn(line: string): SshQuestion {
  const { text, prompt } = JSON.parse(line) as { text: string; prompt?: string };
  if (prompt === 'none') return { text, kind: 'notice' };
  return { text, kind: prompt === 'confirm' || text.includes('(yes/no') ? 'yes-or-no' : 'secret' };
}

export async function serveAskpass(ask: Ask): Promise<Askpass> {
  // TMPDIR may be longer than a socket's path can be.
  const folder = makeScratchFolder('clscope-askpass-', '/tmp');
  const path = join(folder, 'socket');
  const helpers = new Set<Socket>();
  const server = createServer((helper) => {
    const over = new AbortController();
    helpers.add(helper);
    helper.on('close', () => over.abort());
    createInterface(helper)
      .on('error', () => undefined)
      .once('line', (line) => {
        void ask(questionIn(line), over.signal).then((answer) =>
          helper.end(answer === null ? '' : `${answer}\n`),
        );
      });
  });
  await once(server.listen(path), 'listening');
  return {
    env: {
      SSH_ASKPASS: installation.askpass,
      SSH_ASKPASS_REQUIRE: 'force',
      // Before OpenSSH 8.4, only this makes it ask.
      DISPLAY: process.env.DISPLAY ?? 'none',
      CLSCOPE_NODE: plainNode(),
      CLSCOPE_ASKPASS_SOCKET: path,
    },
    close() {
      server.close();
      for (const helper of helpers) helper.destroy();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
