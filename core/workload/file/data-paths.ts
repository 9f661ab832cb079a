import type { WorkloadFile } from './parse.ts';
import { pathBeside } from './paths.ts';
import type { WrittenBuffer, WrittenImage, WrittenStep } from './schema.ts';

function buffersOfChunks(steps: WrittenStep[]): WrittenBuffer[] {
  return steps.flatMap((step) => [
    ...('chunks' in step ? Object.values(step.buffers ?? {}) : []),
    ...('steps' in step ? buffersOfChunks(step.steps) : []),
  ]);
}

/** The files that give a workload's memories their contents, and their expected results. */
export function dataPathsOf({ document, path }: WorkloadFile): string[] {
  const memories: (WrittenBuffer | WrittenImage)[] = [
    ...Object.values(document.buffers ?? {}),
    ...Object.values(document.images ?? {}),
    ...buffersOfChunks(document.steps),
  ];
  return memories
    .flatMap((memory) => ['contents' in memory ? memory.contents : undefined, memory.expect])
    .flatMap((contents) =>
      typeof contents === 'object' && 'file' in contents ? pathBeside(path, contents.file) : [],
    );
}
