/** Runs over ssh, against the same runs by a clscope on that machine itself. It needs root. */
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { promisify } from 'node:util';
import { packageRoot } from '#system/installation/index.ts';
import { BareMachine } from '../e2e/machines/bare-machine.ts';
import { inRoot } from '../scripts/systems/debian-root.js';
import { interleave, medianOf, report } from './harness.ts';

const LAUNCHES = 100_000;
const ROUNDS = 21;
const WORKLOAD = 'sample-kernels/increment/increment.workload.json';
const MOST_DELAY_MS = 500;

/** Prints the report, and then the command's own time, without that of entering the root. */
const TIMED = 'began=$(date +%s%N); "$@"; echo $(($(date +%s%N) - began)) >&2';

const machine = await BareMachine.start();
const copy = join(machine.home, 'own-clscope');
mkdirSync(copy);
for (const part of ['package.json', 'out/cli', 'out/engine', 'out/native', 'sample-kernels'])
  cpSync(join(packageRoot, part), join(copy, part), { recursive: true });
cpSync(process.execPath, join(copy, 'node'));

async function run(where: 'there' | 'overSsh', launches: number) {
  const command = (node: string, ...more: string[]) => [
    ...['sh', '-ec', TIMED, 'sh', node, 'out/cli/clscope.js', 'run', WORKLOAD],
    ...['--set', `launches=${launches}`, '--json', ...more],
  ];
  const inside = `/${relative(machine.root, copy)}`;
  const [program, args] =
    where === 'there'
      ? inRoot(machine.root, ['-C', inside, `HOME=${inside}`, ...command('./node')])
      : ['env', command(process.execPath, '--host', 'box')];
  const { stdout, stderr } = await promisify(execFile)(program, args, {
    cwd: packageRoot,
    // As bare as the root's, since a variable such as NODE_EXTRA_CA_CERTS slows Node's start.
    env: { PATH: process.env.PATH, HOME: process.env.HOME, ...machine.env },
    maxBuffer: 2 ** 28,
  });
  const { elapsedNs } = JSON.parse(stdout) as { elapsedNs: number };
  return { measuredMs: elapsedNs / 1e6, wholeMs: Number(stderr.trim().split('\n').at(-1)) / 1e6 };
}

const both = (launches: number) => ({
  there: () => run('there', launches),
  overSsh: () => run('overSsh', launches),
});

try {
  // The first runs copy clscope, and fill the driver's caches.
  for (const first of Object.values(both(1))) await first();
  const many = await interleave(ROUNDS, both(LAUNCHES));
  for (const [figure, what] of [
    ['measuredMs', `${LAUNCHES} launches over ssh, against the same on that machine`],
    ['wholeMs', 'The whole command'],
  ] as const) {
    report({
      what,
      unit: 'ms',
      ours: many.overSsh.map((round) => round[figure]),
      baseline: many.there.map((round) => round[figure]),
      ...(figure === 'measuredMs' && { atMost: 1.1 }),
    });
  }

  const { there, overSsh } = await interleave(ROUNDS, both(1));
  const delays = overSsh.map(({ wholeMs }, round) => wholeMs - there[round].wholeMs);
  const [delay, least, most] = [medianOf(delays), Math.min(...delays), Math.max(...delays)];
  const local = medianOf(there.map(({ wholeMs }) => wholeMs));
  console.log(
    `A run of one launch, with its login: ${delay.toFixed(0)} ms more than ${local.toFixed(0)} ms (${least.toFixed(0)} to ${most.toFixed(0)} over ${delays.length} rounds); target at most ${MOST_DELAY_MS}: ${delay <= MOST_DELAY_MS ? 'met' : 'MISSED'}`,
  );
} finally {
  await machine.stop();
}
