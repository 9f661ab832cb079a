/** The part of `clscope record` that makes workloads of what it records. */
import { basename, dirname, relative, resolve } from 'node:path';
import { Option } from 'commander';
import { RANGE_FORMS } from '#core/analysis/phases/range-text.ts';
import { inputError, toFailure } from '#core/base/errors.ts';
import { isOfKind, TARGET_KINDS } from '#core/base/file-kinds.ts';
import { rankIn } from '#core/ranks/launchers.ts';
import { secondRunOf, type RecordRequest } from '#core/protocol/jobs/record.ts';
import type { Trace } from '#core/trace/model.ts';
import { rangeCaptureOf, stemOfRange } from '#core/workload/recorded/outline.ts';
import {
  parseLaunchChoice,
  type CaptureRequest,
  type CaptureResult,
} from '#core/workload/recorded/request.ts';
import { descriptorAt } from '#system/outputs.ts';
import { reportFailure } from './failure.ts';
import { attemptJob } from './run-job.ts';
import { say } from './status.ts';

export interface CaptureOptions {
  capture?: string[];
  captureRange?: string;
  refuseBinaries?: boolean;
}

export function captureOptions(): Option[] {
  return [
    new Option(
      '--capture <kernel[:n]>',
      'save its first or nth launch as a workload, beside the trace; may be given several times',
    ).argParser((text, earlier: string[] = []) => [...earlier, text]),
    new Option(
      '--capture-range <range>',
      `run the program a second time, and save that range as a workload: ${RANGE_FORMS}`,
    ),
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
  if (launches.length === 0 && options.captureRange === undefined) {
    if (refusesBinaries)
      throw inputError('--refuse-binaries goes with --capture or --capture-range.');
    return undefined;
  }
  const stems = launches.map(({ kernel }) => kernel);
  if (options.captureRange !== undefined) stems.push(stemOfRange(options.captureRange));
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

/** Only a whole recording tells which commands a range has, and copying its data would falsify its times. */
export async function captureInSecondRun(
  first: RecordRequest,
  trace: Trace,
  capture: CaptureRequest,
  { captureRange = '', timeout: timeoutSeconds }: CaptureOptions & { timeout?: number },
): Promise<CaptureResult> {
  let request: RecordRequest;
  try {
    request = secondRunOf(first, { ...capture, ...rangeCaptureOf(trace, captureRange) });
  } catch (error) {
    return { workloads: [], failures: [toFailure(error)] };
  }
  say(`Running the program again, to capture ${captureRange}.`);
  let said = '';
  const { outcome } = await attemptJob('record', request, {
    timeoutSeconds,
    hidesOutput: true,
    onEvent(event) {
      if (event.kind === 'output' && event.stream === 'stderr')
        said = (said + event.text).slice(-1000);
    },
  });
  if (!outcome.ok) return { workloads: [], failures: [outcome.failure] };
  const { captured: { workloads = [], failures = [] } = {}, exitStatus } = outcome.result;
  const hint = `The second run had no input, and ended with exit status ${exitStatus}.`;
  const ending = exitStatus === 0 ? {} : { hint, detail: said.trim().split('\n').at(-1) };
  return { workloads, failures: failures.map((failure) => ({ ...failure, ...ending })) };
}

/** Tells the user, and gives the fields for `--json`. */
export function reportCaptures(
  { workloads, failures }: CaptureResult = { workloads: [], failures: [] },
): { workloadPath: string | null; workloadPaths: string[] } {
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
