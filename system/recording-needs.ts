import { spawnSync } from 'node:child_process';
import type { DriverProblem } from '#core/workload/device/model.ts';

/** What this machine lacks for a recording's call stacks. It records without it. */
export function lacksForRecording(): DriverProblem[] {
  if (process.platform !== 'linux') return [];
  if (!['addr2line', 'nm'].some((tool) => spawnSync(tool, ['--version']).error)) return [];
  const message =
    'addr2line or nm is missing, so recorded call stacks get no C or C++ functions and lines.';
  return [{ code: 'no-symbols', message, fix: 'Install binutils.' }];
}
