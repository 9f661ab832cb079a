import { toFailure } from '#core/base/errors.ts';
import { isCudaFile } from '#core/base/file-kinds.ts';
import { programsOf } from '#core/workload/file/programs.ts';
import type { Target } from '#core/workload/form/target.ts';
import type { ProgramInfo } from '#core/workload/program/model.ts';
import type { JobContext, JobHandler } from './context.ts';
import { buildTarget, openFile, specOf } from './target/build.ts';
import { fileShapesOf } from './target/file-shapes.ts';

async function build(target: Target, context: JobContext<'inspect'>): Promise<ProgramInfo[]> {
  try {
    // One device is enough to build on, so a workload for several still opens where there is one.
    return (await buildTarget(target, context, 1)).programs;
  } catch (error) {
    if (!isCudaFile(target.path) || toFailure(error).kind !== 'no-driver') throw error;
    const file = await openFile(target);
    const program = { ...programsOf(file)[0], options: target.form?.options ?? '' };
    return [await context.buildWithoutDevice(await specOf(program, target, file))];
  }
}

export const handleInspect: JobHandler<'inspect'> = async ({ target }, context) => {
  const programs = await build(target, context);
  return {
    programs,
    outline: target.outline,
    fileShapes: fileShapesOf(target, programs.at(0)?.kernels ?? []),
  };
};
