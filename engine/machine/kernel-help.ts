/** What the user's own computer adds to any job on a single kernel, wherever the device is. */
import { toFailure, type Failure } from '#core/base/errors.ts';
import { isCudaFile } from '#core/base/file-kinds.ts';
import { targetsOf } from '#core/protocol/jobs/index.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import type { Target } from '#core/workload/form/target.ts';
import { describeMissing, withOptionsFor } from '#core/workload/program/missing.ts';
import { findOutline } from '#system/clang/outlines.ts';
import { readTextFile } from '#system/files.ts';
import { findMissing } from '#system/nearby.ts';
import type { StartJob } from './job-starter.ts';

/** A guess is not worth a longer wait. */
const PARSING_MS = 20_000;

async function addOutline(target: Target, stopped: AbortSignal): Promise<void> {
  const { path, edits, form } = target;
  if (isCudaFile(path)) return;
  const files = [{ path, text: edits?.[path] ?? (await readTextFile(path)) }];
  const signal = AbortSignal.any([stopped, AbortSignal.timeout(PARSING_MS)]);
  target.outline =
    (await findOutline({ files, options: form?.options ?? '', edits, signal })) ?? undefined;
}

function withRemedy(failure: Failure, targets: Target[]): Failure {
  const { kind, diagnostics = [] } = failure;
  const blamed = targets.find(({ path }) => diagnostics.some(({ file }) => file === path));
  const target = blamed ?? targets.at(0);
  const missing = kind === 'build' && target ? findMissing(target.path, diagnostics) : [];
  if (missing.length === 0) return failure;
  const options = withOptionsFor(target?.form?.options ?? '', missing);
  return { ...failure, hint: missing.map(describeMissing).join(' '), remedy: { missing, options } };
}

/** Gives each form the outline that its guesses rest on, and a failed build what it lacks. */
export function withKernelHelp(start: StartJob): StartJob {
  return (name, given, onEvent, options) => {
    const request = structuredClone(given);
    const targets = targetsOf(name, request).filter(({ path }) => kindOfTarget(path) === 'source');
    if (targets.length === 0) return start(name, given, onEvent, options);
    const stopper = new AbortController();
    const { signal } = stopper;
    async function run() {
      // The job itself tells of a file that cannot be read, and guesses from the text without clang.
      await Promise.allSettled(targets.map((target) => addOutline(target, signal)));
      signal.throwIfAborted();
      const job = start(name, request, onEvent, options);
      signal.addEventListener('abort', () => job.stop());
      const outcome = await job.outcome;
      return outcome.ok ? outcome : { ...outcome, failure: withRemedy(outcome.failure, targets) };
    }
    return {
      outcome: run().catch((error: unknown) => ({ ok: false, failure: toFailure(error) })),
      stop: () => stopper.abort(),
    };
  };
}
