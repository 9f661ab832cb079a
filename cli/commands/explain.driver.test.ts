import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { runCli, scratchFolder } from '../testing/run-cli.ts';

const fixture = (name) => fileURLToPath(new URL(`fixtures/explain/${name}`, import.meta.url));
const [COUNTS, PROBLEMS] = [fixture('counts.cl'), fixture('problems.cl')];
const BUFFERS = { in: '2048:random', out: '1024', bodies: '256', quads: '256:random', hits: '8' };
const SLOW = { timeout: 300_000 };

const lineOf = (file, mark) =>
  readFileSync(file, 'utf8')
    .split('\n')
    .findIndex((line) => line.endsWith(`// ${mark}`)) + 1;

function optionsFor(file, kernel, n = 16) {
  const [, parameters] = new RegExp(`void ${kernel}\\(([^)]*)`).exec(readFileSync(file, 'utf8'));
  const args = parameters
    .match(/\w+(?=,|$)/g)
    .flatMap((name) => ['--arg', `${name}=${BUFFERS[name] ?? n}`]);
  return ['explain', file, '--kernel', kernel, '--global', '256', '--local', '64', ...args];
}

async function explain(file, kernel, { n = 16, more = ['--model', 'nvidia'] } = {}) {
  const ended = await runCli([...optionsFor(file, kernel, n), ...more, '--repeat', '1', '--json']);
  expect(ended.stdout, ended.stderr).toContain('"kernels"');
  const [found] = ended.json().kernels;
  const at = (mark) =>
    found.lines.find((each) => each.file === file && each.line === lineOf(file, mark));
  const lineOfFinding = (code) => found.findings.find((each) => each.code === code)?.line;
  return { ...found, status: ended.status, at, lineOfFinding };
}

// 256 work-items are 8 warps, and a warp's 32 floats in a row are 4 sectors.
test(
  'counts helpers, structs, lanes, vectors, copies, atomics and a called kernel',
  SLOW,
  async () => {
    const { at, lines, problems, status, sampleError, notCounted } = await explain(
      COUNTS,
      'language',
    );
    expect([status, problems, sampleError, notCounted]).toEqual([0, [], 0, []]);
    expect(
      lines.find(({ file, line }) => file === fixture('helpers.h') && line === 6),
    ).toMatchObject({
      loadTransactions: 8 * 32,
      idealLoadTransactions: 8 * 4,
      accesses: [{ memory: 'in', pattern: { kind: 'stride', strideBytes: 32 } }],
    });
    expect(at('async')).toMatchObject({ loadTransactions: 8 * 4, localStorePasses: 8 });
    expect(at('struct')).toMatchObject({
      loadTransactions: 8 * 2 * 16,
      idealLoadTransactions: 8 * 2 * 4,
    });
    expect(at('lanes')).toMatchObject({ loadTransactions: 8 * 16, flops: 2 * 256 });
    expect(at('vload')).toMatchObject({ loadTransactions: 8 * 16, idealLoadTransactions: 8 * 16 });
    expect(at('dot').flops).toBe(8 * 256);
    expect(at('constant')).toMatchObject({
      constantTransactions: 8 * 4,
      idealConstantTransactions: 8,
    });
    expect(at('root')).toMatchObject({ costlyOps: 128, activeLanes: 16 });
    expect(at('vstore').storeTransactions).toBe(8 * 8);
    expect(at('atomic')).toMatchObject({ atomics: 256, atomicCollisions: 8 * 28 });
    expect(at('called kernel').storeTransactions).toBe(8 * 4);
  },
);

test('keeps in registers what a compiler would, and counts by turn of the loop', SLOW, async () => {
  const { at, lineOfFinding, leastBytes } = await explain(COUNTS, 'registers');
  expect(at('hoisted')).toMatchObject({ loadTransactions: 8 * 4, flops: 256 * (1 + 2 * 16) });
  expect(at('by turn').loadTransactions).toBe(8 * 16 * 4);
  expect(at('by turn').activeLanes).toBeCloseTo(16, 0);
  expect(at('accumulator')).toMatchObject({
    loadTransactions: 8 * 16 * 4,
    storeTransactions: 8 * 16 * 4,
  });
  expect(lineOfFinding('global-accumulator')).toBe(lineOf(COUNTS, 'accumulator'));
  expect(leastBytes).toBe(4 * (1024 + 256));
});

test('counts a million turns, and speaks of no warps on a CPU', SLOW, async () => {
  const gpu = await explain(COUNTS, 'long_loop', { n: 1_000_000 });
  expect(gpu.at('million')).toMatchObject({ loadTransactions: 8_000_000, flops: 32_000_000 });
  expect(gpu.lineOfFinding('uncoalesced')).toBe(lineOf(COUNTS, 'million'));

  const saved = join(scratchFolder(), 'loop.json');
  const cpu = await runCli([
    ...optionsFor(COUNTS, 'long_loop', 4096),
    '--model',
    'cpu',
    '-o',
    saved,
  ]);
  expect(cpu.stdout).toMatch(/Cache lines[^]*stride 64 \(256 B\), by turn[^]*Strided loads of in/);
  expect(cpu.stdout).not.toMatch(/warp|lanes|bank/i);
  expect((await runCli(['report', saved])).stdout).toContain(cpu.stdout);
});

test('puts findings on their lines, under a model of 64 lanes', SLOW, async () => {
  const { at, lineOfFinding } = await explain(COUNTS, 'wasteful', {
    more: ['--model', 'amd-cdna'],
  });
  expect(at('banks')).toMatchObject({
    localStorePasses: 4 * 32 * 64,
    idealLocalStorePasses: 4 * 32 * 2,
  });
  expect(lineOfFinding('bank-conflicts')).toBe(lineOf(COUNTS, 'banks'));
  expect(lineOfFinding('divergence')).toBe(lineOf(COUNTS, 'divergence'));
  expect(lineOfFinding('accidental-double')).toBe(lineOf(COUNTS, 'doubles'));
});

test('gives no advice on groups whose size another device’s driver chose', SLOW, async () => {
  const file = join(scratchFolder(), 'spin.cl');
  writeFileSync(
    file,
    `kernel void spin(global float *out) {
      float x = get_global_id(0);
      for (int i = 0; i < 100000; i++) x = x * 0.5f + 1.0f;
      out[get_global_id(0)] = x;
    }`,
  );
  const explainAs = async (local) => {
    const more = ['--global', '16', '--local', local, '--model', 'nvidia', '--json'];
    return (await runCli(['explain', file, ...more])).json().kernels[0];
  };
  const given = await explainAs('8');
  expect(given.findings.map(({ code }) => code).sort()).toEqual(['few-groups', 'small-groups']);
  expect(await explainAs('driver')).toMatchObject({
    findings: [],
    notes: [expect.stringContaining('driver chose the size of a group')],
  });
});

const problemAt = (kind, mark, more = {}) => ({
  kind,
  file: PROBLEMS,
  line: lineOf(PROBLEMS, mark),
  ...more,
});

test('makes stray accesses harmless, and names each', SLOW, async () => {
  const { status, problems, durationNs } = await explain(PROBLEMS, 'strays');
  expect([status, durationNs]).toEqual([1, null]);
  expect(problems).toMatchObject([
    problemAt('out-of-bounds', 'local', { workItem: [127] }),
    problemAt('out-of-bounds', 'private', { workItem: [5] }),
    problemAt('out-of-bounds', 'far', { workItem: [200] }),
    problemAt('out-of-bounds', 'before', { workItem: [0] }),
  ]);
  expect(problems[3].message).toContain('reads element -1 of in, which has 2,048');
});

test('finds races, and a barrier that some never reach', SLOW, async () => {
  const races = await explain(PROBLEMS, 'races', { more: ['--problems-only'] });
  expect(races).toMatchObject({
    status: 1,
    problems: [problemAt('local-race', 'no barrier'), problemAt('global-race', 'every group')],
  });
  const { problems } = await explain(PROBLEMS, 'leaves_early');
  expect(problems).toMatchObject([problemAt('divergent-barrier', 'skipped', { workItem: [250] })]);
});

test(
  'finds no problem in a shared flag, lanes of one vector, or barriers that only look uneven',
  SLOW,
  async () => {
    const { status, problems, totals } = await explain(PROBLEMS, 'sound');
    expect([status, problems, totals.barriers]).toEqual([0, [], 4 * 9]);
  },
);

test('says what to install without clang, and leads a build error to its line', SLOW, async () => {
  const env = { CLSCOPE_CLANG: join(scratchFolder(), 'clang') };
  const without = await runCli(optionsFor(PROBLEMS, 'sound'), { env });
  expect([without.status, without.stderr]).toEqual([
    1,
    expect.stringContaining('apt install clang'),
  ]);
  const broken = join(scratchFolder(), 'broken.cl');
  writeFileSync(broken, '\nkernel void k(global int *a) { a[0] = ; }');
  expect((await runCli(['explain', broken])).stderr).toContain('line 2 of broken.cl');
});
