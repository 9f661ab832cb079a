/** What runs on the other machine for the length of a connection. It loads no driver. */
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { packageRoot } from '#system/installation/index.ts';
import type { FromAgent, ToAgent } from '../ssh/messages.ts';
import { Wire } from '../ssh/wire.ts';
import { AgentJob } from './agent-job.ts';
import { FileStore, touch } from './file-store.ts';

const [cache, outputs, patienceMs] = process.argv.slice(2);
const store = new FileStore(resolve(cache));
const wire = new Wire(process.stdin, process.stdout);
const jobs = new Map<number, AgentJob>();
let isCut = false;

const send = async (message: FromAgent): Promise<void> => {
  if (!isCut) await Promise.race([wire.send(message), cut]);
};

async function serve(): Promise<void> {
  for await (const message of wire.messages<ToAgent>(Number(patienceMs))) {
    const { job } = message;
    if (message.kind === 'order') {
      const ordered = new AgentJob(message.order, store, (news) => send({ ...news, job }));
      jobs.set(job, ordered);
      void ordered.ended.then(() => jobs.delete(job));
    }
    await jobs.get(job)?.hear(message);
  }
}

// A batch system ends a job by these, and signals its program by the others. They would end Node.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
  process.on(signal, () => process.stdin.destroy());
for (const signal of ['SIGUSR1', 'SIGUSR2']) process.on(signal, () => undefined);
process.stderr.on('error', () => undefined);

const cut = serve().catch(() => undefined);
const places = { home: homedir(), trees: store.trees, outputs: resolve(outputs) };
void send({ kind: 'hello', places });
await Promise.all([touch(packageRoot), touch(join(process.execPath, '../..'))]);

await cut;
isCut = true;
for (const job of jobs.values()) job.stop();
await Promise.all([...jobs.values()].map(({ ended }) => ended));
await store.removeUnused();
process.exit(0);
