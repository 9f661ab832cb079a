/** Runs a program under Nsight Compute, which reads the counters of its first kernel. */
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ClscopeError, unsupported } from '#core/base/errors.ts';
import { findCudaProgram } from '#system/cuda-toolkit.ts';
import { NO_NSIGHT } from '../devices.ts';
import { METRICS, type Tables } from './report.ts';

const REFUSALS: [sign: RegExp, message: string, hint: string][] = [
  [
    /ERR_NVGPUCTRPERM/,
    'The driver keeps the GPU’s counters from this user.',
    'Run as root, or put "options nvidia NVreg_RestrictProfilingToAdminUsers=0" in a file in /etc/modprobe.d and restart. A container needs --cap-add SYS_ADMIN.',
  ],
  [
    /resource was unavailable|lock file/i,
    'Another profiler or monitor holds the GPU’s counters.',
    'Wait for it to end, or pause DCGM with "dcgmi profile --pause".',
  ],
  [
    /not supported|not compatible|Failed to initialize the profiler/i,
    'Nsight Compute cannot read the counters of this GPU or driver.',
    'Install the release that goes with the driver. Many virtual machines and sandboxes have no counters at all.',
  ],
];

export function refusalIn(log: string): ClscopeError {
  const cause =
    /^==ERROR== (.*)|^clscope: (.*)/m.exec(log)?.slice(1).join('') ?? 'it saw no kernel.';
  const [, message = `Nsight Compute read no counters: ${cause}`, hint] =
    REFUSALS.find(([sign]) => sign.test(log)) ?? [];
  return new ClscopeError({ kind: 'unsupported', message, hint, detail: log.trim() || undefined });
}

export function findNsight(): string {
  const path = findCudaProgram('ncu');
  if (!path) throw unsupported(NO_NSIGHT.message, NO_NSIGHT.fix);
  return path;
}

/** Its files go into `folder`. */
export async function profile(ncu: string, command: string[], folder: string): Promise<Tables> {
  const run = (...words: string[]) =>
    new Promise<string>((resolve, reject) => {
      // Its figures follow the locale.
      const env = { ...process.env, LC_ALL: 'C' };
      execFile(ncu, words, { cwd: folder, env, maxBuffer: Infinity }, (error, output, errors) =>
        error ? reject(refusalIn(output + errors)) : resolve(output),
      );
    });
  const log = await run(
    ...['--launch-count', '1', '--clock-control', 'none', '--section', 'SourceCounters'],
    ...['--metrics', Object.values(METRICS).join(), '--export', 'launch', ...command],
  );
  const report = 'launch.ncu-rep';
  if (!existsSync(join(folder, report))) throw refusalIn(log);
  const page = (...words: string[]) =>
    run('--import', report, '--csv', '--print-units', 'base', '--page', ...words);
  const [metrics, instructions, lines] = await Promise.all([
    page('raw'),
    page('source', '--print-source', 'sass'),
    page('source', '--print-source', 'cuda,sass'),
  ]);
  return { metrics, instructions, lines };
}
