import { ClscopeError, toFailure } from '#core/base/errors.ts';
import { isCudaFile } from '#core/base/file-kinds.ts';
import { fileName } from '#core/base/paths.ts';
import type { Outcome, RunningJob } from '#core/protocol/jobs/job.ts';
import type { DeviceSources } from '#core/protocol/jobs/sources.ts';
import { makeCopy } from '#core/studies/explain/copy/make-copy.ts';
import type { Copies } from '#core/studies/explain/copy/model.ts';
import type { Explanation } from '#core/studies/explain/model.ts';
import { kernelsOf } from '#core/workload/syntax/tree.ts';
import { findClang, NO_CLANG } from '#system/clang/find.ts';
import { parseProgram } from '#system/clang/parse.ts';
import { filesOfTarget } from '#system/target-files.ts';
import type { EventHandler, Preparer } from './job-starter.ts';

/** Of every kernel, or of the one that is named. */
export async function makeCopies(
  { programs }: DeviceSources,
  only?: string,
  signal?: AbortSignal,
): Promise<Copies> {
  const copies: Copies = { made: [], refused: [] };
  for (const { spec, macros } of programs) {
    const { name: program, code, options, edits } = spec;
    if (code.kind !== 'source' || !findClang()) {
      const noSource = 'Explaining needs its source, and its program is a binary or SPIR-V.';
      copies.refused.push({
        program,
        reason: code.kind === 'source' ? NO_CLANG.message : noSource,
      });
      continue;
    }
    const { tree, diagnostics } = await parseProgram({
      files: code.files,
      options,
      edits,
      macros,
      signal,
    });
    if (!tree) {
      const first = diagnostics.at(0);
      const where = first
        ? `: at line ${first.line} of ${fileName(first.file)}, ${first.message}`
        : '';
      copies.refused.push({
        program,
        reason: `The driver builds its program, but clang cannot read it${where}.`,
      });
      continue;
    }
    for (const kernel of kernelsOf(tree).filter(({ name }) => name === (only ?? name))) {
      try {
        copies.made.push(makeCopy(tree, kernel, spec));
      } catch (error) {
        copies.refused.push({ program, kernel: kernel.name, reason: toFailure(error).message });
      }
    }
  }
  return copies;
}

/** Asks the device how it reads the source, makes the copies here, and has the device run them. */
export const startExplaining: Preparer<'explain'> = (request, onEvent, options, onMachine) => {
  const { device, target } = request;
  const stopping = new AbortController();
  // A kernel runs several times over, so what it prints would only confuse.
  const pass: EventHandler<'explain'> = (event) =>
    event.kind === 'output' && event.stream === 'stdout' ? undefined : onEvent(event);

  function follow<Result>(start: () => RunningJob<Result>): Promise<Outcome<Result>> {
    stopping.signal.throwIfAborted();
    const job = start();
    stopping.signal.addEventListener('abort', () => job.stop());
    return job.outcome;
  }

  async function copiesFor(): Promise<Copies> {
    const { texts } = await filesOfTarget(target);
    if (isCudaFile(texts.at(0) ?? '')) return { made: [], refused: [] };
    if (!findClang() && !request.hardware) throw new ClscopeError(NO_CLANG);
    const onlyProgress: EventHandler<'sources'> = (event) =>
      event.kind === 'progress' && onEvent(event);
    const sources = await follow(() =>
      onMachine('sources', { device, target }, onlyProgress, options),
    );
    if (!sources.ok) throw new ClscopeError(sources.failure);
    await onEvent({ kind: 'progress', label: 'Reading the source' });
    return makeCopies(sources.result, target.form?.kernel, stopping.signal);
  }

  async function explain(): Promise<Outcome<Explanation>> {
    const copies = request.copies ?? (await copiesFor());
    return follow(() => onMachine('explain', { ...request, copies }, pass, options));
  }

  return {
    outcome: explain().catch((error: unknown) => ({ ok: false, failure: toFailure(error) })),
    stop: () => stopping.abort(),
  };
};
