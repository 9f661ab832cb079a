import { spawnSync } from 'node:child_process';
import type { DriverProblem } from '#core/workload/device/model.ts';

/** What this machine lacks for a recording's call stacks. It records without either. */
export function lacksForRecording(): DriverProblem[] {
  if (process.platform !== 'linux') return [];
  const lacks: DriverProblem[] = [];
  // The dynamic linker complains of a library that it cannot preload, and carries on.
  const env = { ...process.env, LD_PRELOAD: 'libunwind.so.8' };
  if (spawnSync('/bin/sh', ['-c', ''], { env, encoding: 'utf8' }).stderr.includes('libunwind')) {
    lacks.push({
      code: 'slow-stacks',
      message:
        'libunwind is missing, so each call stack costs a recorded program microseconds more.',
      fix: 'Install libunwind8 (Debian, Ubuntu) or libunwind (Fedora, conda-forge).',
    });
  }
  if (['addr2line', 'nm'].some((tool) => spawnSync(tool, ['--version']).error)) {
    lacks.push({
      code: 'no-symbols',
      message:
        'addr2line or nm is missing, so recorded call stacks get no C or C++ functions and lines.',
      fix: 'Install binutils.',
    });
  }
  return lacks;
}
