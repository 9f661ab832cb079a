import { ClscopeError, inputError, toFailure, type Failure } from '#core/base/errors.ts';
import { suggest } from '#core/base/suggest.ts';
import { argumentKeys } from '#core/workload/file/kernel-step.ts';
import type { MemorySpec } from '#core/workload/plan/model.ts';
import { writerFor } from '#system/data-files/write.ts';
import { saveOutput } from '#system/outputs.ts';
import type { JobContext } from '../context.ts';
import type { LoadedTarget } from '../target/load.ts';

/** A form's buffer may also be named by its argument's position. */
function memoryToDump(key: string, { workload, form }: LoadedTarget): MemorySpec {
  const info = form?.kernel.args.find((arg, index) => argumentKeys(arg, index).includes(key));
  const name = info?.name ?? key;
  const memory = workload.memories.find((known) => known.name === name);
  if (memory) return memory;
  const known = workload.memories.map((other) => other.name);
  throw inputError(`There is no buffer or image "${key}" to dump.`, suggest(key, known));
}

/** Refuses a wrong name before the run, and gives the saving to do after it. */
export function prepareDumps(
  paths: Record<string, string>,
  loaded: LoadedTarget,
  context: JobContext<'run'>,
): () => Promise<void> {
  const dumps = Object.entries(paths).map(([key, path]) => {
    const memory = memoryToDump(key, loaded);
    const encode = writerFor(path, memory);
    return { path, contents: () => encode(loaded.session.read(memory.name, 'device')) };
  });
  return async () => {
    if (dumps.length === 0) return;
    context.emit({ kind: 'saving', isSaving: true });
    // One that cannot be written does not cost the others.
    const failures: Failure[] = [];
    for (const { path, contents } of dumps) {
      context.emit({ kind: 'progress', label: `Saving ${path}` });
      await saveOutput(path, contents).catch((error: unknown) => failures.push(toFailure(error)));
    }
    context.emit({ kind: 'saving', isSaving: false });
    if (failures.length === 0) return;
    const message = failures.map((failure) => failure.message).join('\n');
    throw new ClscopeError({ ...failures[0], message });
  };
}
