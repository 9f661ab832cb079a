import type { BufferPreview } from '#core/workload/file/preview.ts';
import type { MemorySpec } from '#core/workload/plan/model.ts';
import type { Workload } from '#core/workload/plan/workload.ts';
import { previewOf } from '#core/workload/file/preview.ts';
import { elementCount } from '#core/workload/file/scope.ts';
import { productOf } from '#core/workload/file/sizes.ts';
import type { Session } from '../../../backends/session.ts';

const MOST_PREVIEWS = 16;

/** Each memory that a kernel, a copy or a fill writes, with the NDRange that last wrote it. */
function outputsOf({ steps, memories }: Workload): Map<MemorySpec, number[]> {
  const specs = new Map(memories.map((memory) => [memory.name, memory]));
  const outputs = new Map<MemorySpec, number[]>();
  for (const operation of new Set(steps.map((step) => step.operation))) {
    const written =
      operation.type === 'kernel'
        ? operation.writes
        : [operation.type === 'copy' && operation.to, operation.type === 'fill' && operation.range];
    for (const range of written) {
      const spec = range && specs.get(range.memory);
      const whole = spec && spec.kind === 'sub-buffer' ? specs.get(spec.parent) : spec;
      if (whole) outputs.set(whole, operation.type === 'kernel' ? operation.range.global : []);
    }
  }
  return outputs;
}

function pictureSize(memory: MemorySpec, global: number[]): number[] | undefined {
  const size = memory.kind === 'image' ? memory.size : global;
  const fits = productOf(size) === elementCount(memory) && size.length > 1 && size[1] > 1;
  return fits ? size : undefined;
}

export function previewOutputs(session: Session, workload: Workload): BufferPreview[] {
  return [...outputsOf(workload)]
    .slice(0, MOST_PREVIEWS)
    .map(([memory, global]) =>
      previewOf(memory, session.read(memory.name, 'device'), pictureSize(memory, global)),
    );
}
