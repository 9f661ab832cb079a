import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runCli, scratchFolder } from '../testing/run-cli.ts';

const FIXTURES = join(import.meta.dirname, 'fixtures/compare');
const STRICT_C = ['-std=c99', '-Wall', '-Wextra', '-pedantic', '-Werror'];

function compare(workload: string, orderings: string | null, ...options: string[]) {
  const chosen = orderings ? ['--orderings', orderings] : [];
  const path = join(FIXTURES, `${workload}.workload.json`);
  return runCli(['compare', path, '--device', 'portable', ...chosen, ...options]);
}

describe('orderings', () => {
  test('come back in the order given, a control included', async () => {
    const names = ['blocking', 'by-stage+pinned', 'blocking', 'queues:4+breadth+pinned'];
    const { status, json } = await compare('chunks', names.join(), '--rounds', '7', '--json');
    const { results } = json();
    expect(status).toBe(0);
    expect(results).toMatchObject(names.map((name) => ({ name, outputsMatch: true })));
    expect(results[0]).toMatchObject({ verdict: 'baseline', ratio: 1 });
    for (const { samplesNs, medianNs, ratio, ratioLow, ratioHigh } of results.slice(1)) {
      expect(samplesNs).toHaveLength(7);
      expect(ratio).toBe(medianNs / results[0].medianNs);
      expect(ratioLow).toBeLessThanOrEqual(ratio);
      expect(ratioHigh).toBeGreaterThanOrEqual(ratio);
    }
  });

  test('with none named, the sensible ones are tried and drawn', async () => {
    const { status, stdout } = await compare('chunks', null, '--rounds', '3');
    expect(status).toBe(0);
    expect(stdout).toMatch(/in-order .* baseline/);
    expect(stdout).toMatch(/by-stage\+pinned.*Time by name.*had to match exactly/s);
  });

  test('one with wrong output never wins, and fails the command', async () => {
    const { status, json, stderr } = await compare(
      'stale',
      'in-order,as-written',
      '--rounds',
      '2',
      '--json',
    );
    expect(json()).toMatchObject({
      winner: null,
      results: [{ outputsMatch: true }, { verdict: 'wrong', outputsMatch: false }],
    });
    expect(stderr).toContain(
      'as-written is wrong: out differs from the in-order result on the host in 64 elements, first at index 0',
    );
    expect(status).toBe(1);
  });

  test('get a stated tolerance where in-order runs differ among themselves', async () => {
    const { status, json } = await compare(
      'jitter',
      'in-order,out-of-order',
      '--rounds',
      '4',
      '--json',
    );
    expect(status).toBe(0);
    expect(json().notes.join()).toMatch(
      /out may differ by [\d.e-]+ relative, since in-order runs differ/,
    );
  });

  test('a misspelt one is bad usage', async () => {
    const { status, stderr } = await compare('chunks', 'in-order,by-stag');
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('by-stage') });
  });
});

describe('host code', () => {
  async function generate(workload: string, ordering: string): Promise<string> {
    const folder = scratchFolder();
    const { stderr } = await compare(
      workload,
      ordering,
      '--rounds',
      '1',
      '--host-code',
      join(folder, 'host-code.c'),
    );
    expect(stderr).toBe('');
    return folder;
  }

  test.each(['blocking', 'out-of-order', 'barriers+pinned'])(
    'compiles for every kind of step under %s',
    async (ordering) => {
      const cwd = await generate('every-step', ordering);
      expect(
        execFileSync('cc', [...STRICT_C, '-fsyntax-only', 'host-code.c'], { cwd }),
      ).toHaveLength(0);
    },
  );

  test('runs, and computes what the workload does', async () => {
    const folder = await generate('chunks', 'by-stage+pinned');
    const program = join(folder, 'run');
    execFileSync('cc', [...STRICT_C, '-I', folder, 'run-chunks.c', '-o', program, '-lOpenCL'], {
      cwd: FIXTURES,
    });
    expect(Number(execFileSync(program, { cwd: FIXTURES }))).toBe((2.5 * 4096 * 4095) / 2);
  });
});

describe('saved traces', () => {
  function traces(...durations: number[]): string[] {
    const folder = scratchFolder();
    return durations.map((end, index) => {
      const path = join(folder, `${index}.json`);
      const commands = [
        {
          id: 9,
          queue: 0,
          type: 'kernel',
          name: 'k',
          queued: 0,
          submit: 0,
          start: 0,
          end,
          waitsFor: [],
        },
      ];
      const devices = [{ id: 0, name: 'd', timing: 'device' }];
      const queues = [{ id: 0, device: 0, outOfOrder: false }];
      writeFileSync(
        path,
        JSON.stringify({
          format: 'clscope-trace',
          version: 1,
          origin: '0',
          devices,
          queues,
          commands,
        }),
      );
      return path;
    });
  }

  test('give a ratio, and no interval from one sample', async () => {
    const { status, json } = await runCli(['compare', ...traces(1000, 1200), '--json']);
    expect(status).toBe(0);
    expect(json().results[1]).toMatchObject({
      medianNs: 1200,
      ratio: 1.2,
      ratioLow: null,
      ratioHigh: null,
      outputsMatch: null,
    });
  });

  test.each([
    ['10', 3],
    ['25', 0],
    ['lots', 2],
  ])('a fifth slower, with --fail-if-slower %s exits with %i', async (percent, expected) => {
    const { status } = await runCli([
      'compare',
      ...traces(1000, 1200),
      '--fail-if-slower',
      percent,
    ]);
    expect(status).toBe(expected);
  });

  test('one that is cut off does not pass the gate', async () => {
    const paths = traces(1000, 100);
    writeFileSync(paths[1], readFileSync(paths[1], 'utf8').slice(0, -2));
    const { status, stderr } = await runCli(['compare', ...paths, '--fail-if-slower', '5']);
    expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining('partial') });
  });

  test('one alone is reported on, and cannot be compared', async () => {
    const [path] = traces(1000);
    expect((await runCli(['report', path, '--json'])).json()).toMatchObject({
      commandCount: 1,
      elapsedNs: 1000,
      criticalPath: [9],
      hazards: [],
    });
    const { status, stderr } = await runCli(['compare', path]);
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('trace') });
  });
});
