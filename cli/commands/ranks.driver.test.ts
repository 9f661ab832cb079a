import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { CallCode } from '#core/trace/model.ts';
import { PROGRAMS } from '#engine/machine/recording/testing/compile.ts';
import { ON_POCL, suiteFolder } from '#engine/machine/recording/testing/record.ts';
import { installation } from '#system/installation/index.ts';
import { readTraceFile } from '#system/trace-files.ts';
import { runCli, scratchFolder } from '../testing/run-cli.ts';

const program = join(suiteFolder(), 'ranks');
execFileSync('mpicc', ['-O1', '-o', program, join(PROGRAMS, 'ranks.c'), '-lOpenCL']);

/** Open MPI on this machine alone, through shared memory and loopback. */
const env = {
  ...ON_POCL,
  OMPI_ALLOW_RUN_AS_ROOT: '1',
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: '1',
  OMPI_MCA_pml: 'ob1',
  OMPI_MCA_btl: '^tcp,openib,uct,ofi',
  OMPI_MCA_oob_tcp_if_include: 'lo',
  OMPI_MCA_mpi_yield_when_idle: '1',
};
const MPIRUN = ['mpirun', '--oversubscribe', '--bind-to', 'none', '-n'];
const CLSCOPE = [process.execPath, installation.cli];
/** Gives each rank a monotonic clock of its own, 1,000 s from the next, as another host has. */
const ON_ITS_OWN_CLOCK = ['sh', '-c', 'exec unshare -T --monotonic ${PMIX_RANK}000 "$@"', 'sh'];
const hasTimeNamespaces = spawnSync('unshare', ['-T', 'true']).status === 0;

function run([command, ...args]: string[], cwd: string) {
  return promisify(execFile)(command, args, { cwd, env: { ...process.env, ...env } });
}

async function reportOf(name: string, cwd: string, ...options: string[]) {
  const report = (await runCli(['report', name, '--json', ...options], { cwd })).json();
  return { ...report, straggler: report.findings.find(({ code }) => code === 'straggler') };
}

/** How long before the last rank entered a meeting the first seems to have left it, at worst. */
async function worstLeadNs(path: string) {
  const { hostCalls, threads, processes } = await readTraceFile(path);
  const meetings = processes.map(({ id }) =>
    [...hostCalls.kind.keys()].filter(
      (call) =>
        hostCalls.kind[call] === CallCode['all-ranks'] &&
        threads[hostCalls.thread[call]].process === id,
    ),
  );
  expect(meetings.map(({ length }) => length)).toEqual(processes.map(() => 6));
  return Math.max(
    ...meetings[0].map(
      (_, at) =>
        Math.max(...meetings.map((calls) => hostCalls.start[calls[at]])) -
        Math.min(...meetings.map((calls) => hostCalls.end[calls[at]])),
    ),
  );
}

test('around mpirun: one trace, in which the rank with the slow host is named', async () => {
  const cwd = scratchFolder();
  const job = [...MPIRUN, '3', program, 'host', '1'];
  const { stdout } = await run([...CLSCOPE, 'record', '-o', 'job.json', '--', ...job], cwd);
  expect(stdout).toBe('total 3\n');
  const report = await reportOf('job.json', cwd, '--by', 'rank');
  expect(report.processes.map(({ rank }) => rank).sort()).toEqual([0, 1, 2]);
  expect(report.straggler.title).toBe('Rank 1 is the straggler: its host is slow');
  expect(report.ranks[0].waitingNs).toBeGreaterThan(report.ranks[1].waitingNs);
  expect(report.statistics.filter(({ name }) => name === 'relax')).toHaveLength(3);
  const blamed = report.findings.filter(({ code }) => code === 'host-bound');
  expect(JSON.stringify(blamed)).not.toMatch(/rank [02]/);
});

test('under mpirun: ranks that are given one name still keep a trace each', async () => {
  const cwd = scratchFolder();
  const each = [...CLSCOPE, 'record', '-o', 'run.json', '--', program, 'device', '1'];
  await run([...MPIRUN, '2', ...each], cwd);
  expect(readdirSync(cwd)).toEqual(['run.0.json', 'run.1.json']);
  expect((await reportOf('run.0.json', cwd)).warnings).toContainEqual({
    code: 'missing-ranks',
    message: expect.stringContaining('lacks rank 1.'),
  });

  const merge = (...args: string[]) => runCli(['merge', ...args], { cwd });
  const merged = await merge('run.1.json', 'run.0.json', '-o', 'job.json.gz', '--json');
  expect(merged.json()).toMatchObject({ commandCount: 24, alignment: null, warnings: [] });
  const { straggler } = await reportOf('job.json.gz', cwd);
  expect(straggler.title).toBe('Rank 1 is the straggler: its device is slow');
  expect(straggler.evidence).toContain('relax differs most');

  const twice = await merge('job.json.gz', 'run.0.json', '-o', 'again.json');
  expect([twice.status, twice.stderr]).toEqual([2, expect.stringContaining('counted twice')]);
  expect((await merge('run.0.json', 'run.1.json', '-o', 'run.0.json')).status).toBe(2);
});

describe.runIf(hasTimeNamespaces)('ranks whose clocks differ', () => {
  test('are on one clock when recorded together', async () => {
    const cwd = scratchFolder();
    const job = [...MPIRUN, '2', ...ON_ITS_OWN_CLOCK, program];
    await run([...CLSCOPE, 'record', '-o', 'job.json', '--', ...job], cwd);
    expect(await worstLeadNs(join(cwd, 'job.json'))).toBeLessThanOrEqual(0);
    expect((await reportOf('job.json', cwd)).elapsedNs).toBeLessThan(500e9);
  });

  test('are aligned within the stated error, also where the time of day is wrong', async () => {
    const cwd = scratchFolder();
    const each = [...CLSCOPE, 'record', '-o', 'run.%r.json', '--', program];
    await run([...MPIRUN, '2', ...ON_ITS_OWN_CLOCK, ...each], cwd);
    async function merged() {
      const args = ['merge', 'run.0.json', 'run.1.json', '-o', 'job.json', '--json'];
      const { alignment } = (await runCli(args, { cwd })).json();
      expect(await worstLeadNs(join(cwd, 'job.json'))).toBeLessThanOrEqual(alignment.errorNs);
      const { queue, start } = (await readTraceFile(join(cwd, 'job.json'))).commands;
      return { ...alignment, apartNs: start[queue.indexOf(1)] - start[queue.indexOf(0)] };
    }
    const truth = await merged();

    const path = join(cwd, 'run.1.json');
    const file = JSON.parse(readFileSync(path, 'utf8'));
    const wallOffset = String(BigInt(file.meta.clock.wallOffset) + 7_000_000_000n);
    file.meta.clock = { boot: 'another', wallOffset };
    writeFileSync(path, JSON.stringify(file));
    const found = await merged();
    expect(found.method).toBe('meetings');
    expect(Math.abs(found.apartNs - truth.apartNs)).toBeLessThan(found.errorNs + truth.errorNs);
  });
});
