import type { JobHandler } from './context.ts';
import { buildTarget } from './target/build.ts';
import { fileShapesOf } from './target/file-shapes.ts';

export const handleInspect: JobHandler<'inspect'> = async ({ target }, context) => {
  // One device is enough to build on, so a workload for several still opens where there is one.
  const { programs } = await buildTarget(target, context, 1);
  return {
    programs,
    outline: target.outline,
    fileShapes: fileShapesOf(target, programs.at(0)?.kernels ?? []),
  };
};
