import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { analyse } from '#core/analysis/analyse.ts';
import { ROUTES } from '#core/protocol/jobs/record.ts';
import { COMMAND_TYPES, type Trace } from '#core/trace/model.ts';
import { compile, PROGRAMS } from './testing/compile.ts';
import { expectNoOverlap, record, statusCounts, suiteFolder } from './testing/record.ts';

const blas = compile('blas', suiteFolder(), ['-lclblast', '-lOpenCL']);

function listed({ commands, names }: Trace): string[] {
  return Array.from(commands.type, (type, row) =>
    COMMAND_TYPES[type] === 'kernel' ? names[commands.name[row]] : COMMAND_TYPES[type],
  );
}

function expectSound(trace: Trace): void {
  expect(statusCounts(trace)).toEqual({ complete: trace.commands.count });
  expect(analyse(trace).hazards).toEqual([]);
  expectNoOverlap(trace);
}

describe.each(ROUTES)('programs that others wrote, by the %s route', (route) => {
  test('clpeak', async () => {
    const { trace, stdout } = await record(['clpeak', '--kernel-latency'], { route });
    expect(stdout).toMatch(/Kernel launch latency : [\d.]+ us/);
    // Two launches warm up, and 20,000 are timed.
    expect(trace.commands.count).toBe(20_002);
    expectSound(trace);
  });

  test('pyopencl', async () => {
    const script = join(PROGRAMS, 'doubling.py');
    const { trace, stdout } = await record(['/usr/bin/python3', script], { route });
    expect(stdout).toBe('2040\n');
    expect(listed(trace)).toEqual(['write', 'twice', 'twice', 'twice', 'read']);
    expectSound(trace);
  });

  test('CLBlast', async () => {
    const { trace, stdout } = await record([blas], { route });
    expect(stdout).toBe('1240\n');
    expect(listed(trace)).toEqual(['Xdot', 'XdotEpilogue', 'read']);
    expectSound(trace);
  });
});
