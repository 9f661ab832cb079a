import fc from 'fast-check';
import { expect, test } from 'vitest';
import { involvesRanks } from './launchers.ts';
import { outputName } from './output-name.ts';

const asRank = (rank, more = {}) => ({
  pid: 4711,
  host: 'node7',
  env: { OMPI_COMM_WORLD_RANK: String(rank), OMPI_COMM_WORLD_SIZE: '4', ...more },
});
const alone = { pid: 4711, host: 'node7', env: { JOB: 'a$&b' } };

test('each placeholder is expanded once, and other percent signs stay', () => {
  expect(outputName('%h-%p-%r-%q{JOB}-%%r-100%.json', alone)).toBe(
    'node7-4711-0-a$&b-%r-100%.json',
  );
  expect(() => outputName('%q{NONE}.json', alone)).toThrow('the variable NONE is not set');
});

test.each([
  ['run.%r.json', 'run.2.json'],
  ['%r-v1.json', '2-v1.json'],
  ['r_%q{OMPI_COMM_WORLD_RANK}.json', 'r_2.json'],
  ['run.%h.%p.json', 'run.node7.4711.json'],
  ['run.002.json', 'run.002.json'],
  ['rank2/run.json', 'rank2/run.json'],
  ['run.json', 'run.2.json'],
  ['run.json.gz', 'run.2.json.gz'],
  ['run', 'run.2'],
  ['%h.json', 'node7.2.json'],
  ['/tmp/x2/run.json', '/tmp/x2/run.2.json'],
  ['/dev/null', '/dev/null'],
  ['%%r.json', '%r.2.json'],
])('rank 2 of 4 writes %s as %s', (template, path) => {
  expect(outputName(template, asRank(2))).toBe(path);
});

test('a batch script and a job of one rank keep the name', () => {
  for (const env of [
    { SLURM_PROCID: '0', SLURM_NTASKS: '8' },
    { SLURM_PROCID: '0', SLURM_STEP_NUM_TASKS: '1' },
  ])
    expect(outputName('run.json', { ...alone, env })).toBe('run.json');
});

test('no name makes two ranks write one file', () => {
  const part = fc.constantFrom('run', '1', '2', '.', '_', '/', '%h', '%p', '%r', '.json', 'rank');
  fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 6 }), (parts) => {
      const paths = [0, 1, 2, 3].map((rank) => {
        const writer = { ...asRank(rank), host: `node${rank >> 1}`, pid: 100 + (rank & 1) };
        return outputName(parts.join(''), writer);
      });
      expect(new Set(paths).size).toBe(4);
    }),
  );
});

test('a launcher is seen as the program, and within a shell command', () => {
  expect(involvesRanks(['/usr/bin/mpiexec.hydra', '-n', '2', './a'], {})).toBe(true);
  expect(involvesRanks(['sh', '-c', 'cd x && mpirun ./a'], {})).toBe(true);
  expect(involvesRanks(['./a'], asRank(1).env)).toBe(true);
  expect(involvesRanks(['./testsrun', 'srun_log.txt'], {})).toBe(false);
});
