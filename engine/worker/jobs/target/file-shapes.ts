import { ClscopeError } from '#core/base/errors.ts';
import type { Target } from '#core/workload/form/target.ts';
import { builtinLayout } from '#core/workload/program/layout.ts';
import type { KernelInfo } from '#core/workload/program/model.ts';
import type { DataFileFacts } from '#core/workload/file/environment.ts';
import { fileInArgument } from '#core/workload/form/argument-syntax.ts';
import { argumentKeys } from '#core/workload/file/kernel-step.ts';
import { pathBeside } from '#core/workload/file/paths.ts';
import { productOf } from '#core/workload/file/sizes.ts';
import { describeDataFile, elementCountOf } from '#system/data-files/read.ts';

export function dataFileFacts(path: string): DataFileFacts {
  const file = describeDataFile(path);
  return {
    countOf: (element) => elementCountOf(file, element),
    size: file.format === 'png' ? [file.width, file.height] : undefined,
  };
}

function shapeOf(path: string, typeName: string): number[] | null {
  const file = describeDataFile(path);
  if (file.format === 'png') return [file.width, file.height];
  const element = builtinLayout(typeName);
  if (!element) return null;
  const count = elementCountOf(file, element);
  // NumPy lists the slowest dimension first, and an NDRange the fastest.
  const isGrid = file.format === 'npy' && file.shape.length <= 3 && productOf(file.shape) === count;
  return isGrid ? file.shape.toReversed() : [count];
}

/** The shapes of the files in a form. One that cannot be read is left for the run to report. */
export function fileShapesOf(
  { path, form }: Target,
  kernels: KernelInfo[],
): Record<string, number[]> {
  const shapes: Record<string, number[]> = {};
  const kernel = kernels.find(({ name }) => name === (form?.kernel || name));
  kernel?.args.forEach((info, index) => {
    for (const key of argumentKeys(info, index)) {
      const file = fileInArgument(form?.args?.[key] ?? '');
      try {
        const shape = file && shapeOf(pathBeside(path, file), info.typeName);
        if (shape) shapes[file] = shape;
      } catch (error) {
        if (!(error instanceof ClscopeError)) throw error;
      }
    }
  });
  return shapes;
}
