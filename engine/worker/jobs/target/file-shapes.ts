import { ClscopeError } from '#core/base/errors.ts';
import type { Target } from '#core/workload/form/target.ts';
import { builtinLayout } from '#core/workload/program/layout.ts';
import type { KernelInfo } from '#core/workload/program/model.ts';
import { fileContentsIn } from '#core/workload/form/argument-syntax.ts';
import { argumentKeys } from '#core/workload/file/kernel-step.ts';
import { pathBeside } from '#core/workload/file/paths.ts';
import { productOf } from '#core/workload/file/sizes.ts';
import type { DataFile } from '#system/data-files/data-file.ts';
import { openDataFile } from '#system/data-files/read.ts';

function shapeOf(file: DataFile, typeName: string): number[] | undefined {
  const element = builtinLayout(typeName);
  if (file.size || !element) return file.size;
  const { shape = [] } = file;
  const count = file.countOf(element);
  // NumPy lists the slowest dimension first, and an NDRange the fastest.
  const isGrid = shape.length > 0 && shape.length <= 3 && productOf(shape) === count;
  return isGrid ? shape.toReversed() : [count];
}

/** The shapes of the files in a form, by argument. One that cannot be read is left for the run to report. */
export function fileShapesOf(
  { path, form }: Target,
  kernels: KernelInfo[],
): Record<string, number[]> {
  const shapes: Record<string, number[]> = {};
  const kernel = kernels.find(({ name }) => name === (form?.kernel || name));
  kernel?.args.forEach((info, index) => {
    for (const key of argumentKeys(info, index)) {
      const named = fileContentsIn(form?.args?.[key] ?? '');
      if (!named) continue;
      try {
        const choice = { array: named.array, memory: info.name };
        const shape = shapeOf(openDataFile(pathBeside(path, named.file), choice), info.typeName);
        if (shape) shapes[info.name] = shape;
      } catch (error) {
        if (!(error instanceof ClscopeError)) throw error;
      }
    }
  });
  return shapes;
}
