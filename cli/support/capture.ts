/** The part of `clscope record` that makes workloads of what it records. */
import { basename, dirname, relative, resolve } from 'node:path';
import { Option } from 'commander';
import { inputError } from '#core/base/errors.ts';
import { isOfKind, TARGET_KINDS } from '#core/base/file-kinds.ts';
import { rankIn } from '#core/ranks/launchers.ts';
import {
  parseLaunchChoice,
  type CaptureRequest,
  type CaptureResult,
} from '#core/workload/recorded/request.ts';
import { descriptorAt } from '#system/outputs.ts';
import { reportFailure } from './failure.ts';
import { say } from './status.ts';

export interface CaptureOptions {
  capture?: string[];
  refuseBinaries?: boolean;
}

export function captureOptions(): Option[] {
  return [
    new Option(
      '--capture <kernel[:n]>',
      'save its first or nth launch as a workload, beside the trace; may be given several times',
    ).argParser((text, earlier: string[] = []) => [...earlier, text]),
    new Option(
      '--refuse-binaries',
      'while capturing, refuse the program’s cached binaries, so that it builds from source',
    ),
  ];
}

export async function captureOf(
  options: CaptureOptions & { output: string },
): Promise<CaptureRequest | undefined> {
  const { capture = [], refuseBinaries: refusesBinaries, output } = options;
  const launches = capture.map(parseLaunchChoice);
  if (launches.length === 0) {
    if (refusesBinaries) throw inputError('--refuse-binaries goes with --capture.');
    return undefined;
  }
  const stems = launches.map(({ kernel }) => kernel);
  if (
    stems.some((stem) => basename(output).startsWith(stem)) &&
    isOfKind(output, ...TARGET_KINDS, 'data')
  ) {
    throw inputError(
      `Cannot write ${output}: the captured files have such names.`,
      'Give the trace a name of its own.',
    );
  }
  const isFile = (await descriptorAt(output)) === null;
  const beside = isFile ? dirname(resolve(output)) : process.cwd();
  const { rank, rankCount = 1 } = rankIn(process.env);
  const folder = rankCount > 1 ? resolve(beside, `rank-${rank}`) : beside;
  return { folder, launches, refusesBinaries };
}

/** Tells the user, and gives the fields for `--json`. */
export function reportCaptures(
  { workloads, failures }: CaptureResult = { workloads: [], failures: [] },
) {
  for (const { subject, path, lacksSource, differences } of workloads) {
    say(`Saved ${subject} as ${relative('', path)}.`);
    for (const difference of differences) say(difference);
    if (lacksSource)
      say(
        'It has a binary in place of its source. If that came from a cache, add --refuse-binaries.',
      );
  }
  for (const failure of failures) reportFailure(failure);
  const workloadPaths = workloads.map(({ path }) => path);
  return { workloadPath: workloadPaths.at(0) ?? null, workloadPaths };
}
