import type { BufferPreview } from '#core/workload/file/preview.ts';
import type { MemorySpec } from '#core/workload/plan/model.ts';
import type { Workload } from '#core/workload/plan/workload.ts';
import { previewOf } from '#core/workload/file/preview.ts';
import { elementCount } from '#core/workload/file/scope.ts';
import { productOf } from '#core/workload/file/sizes.ts';
import type { Session } from '../../../backends/session.ts';

/** A run's previews share this room evenly, so that any number of them can be sent and kept. */
const KEPT_BYTES = { each: 2 ** 20, all: 2 ** 24 };
const PICTURE_PIXELS = { each: 2 ** 20, all: 2 ** 24 };

const shareOf = ({ each, all }: typeof KEPT_BYTES, takers: number): number =>
  Math.min(each, all / takers);

/** Each memory that a kernel, a copy or a fill writes, with the NDRange that last wrote it. */
export function outputsOf({ steps, memories }: Workload): Map<MemorySpec, number[]> {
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

/** The outputs and then the inputs. Brief previews are of outputs only, with no picture and no `kept`. */
export function previewMemories(
  session: Session,
  workload: Workload,
  brief = false,
): BufferPreview[] {
  const outputs = outputsOf(workload);
  const read = ({ name }: MemorySpec): Iterable<Uint8Array> => session.read(name, 'device');
  if (brief) return Array.from(outputs.keys(), (memory) => previewOf(memory, read(memory)));
  const wholes = workload.memories.filter(({ kind }) => kind !== 'sub-buffer');
  const memories = [...new Set([...outputs.keys(), ...wholes])];
  const sizes = memories.map((memory) => pictureSize(memory, outputs.get(memory) ?? []));
  const side = Math.floor(Math.sqrt(shareOf(PICTURE_PIXELS, sizes.filter(Boolean).length)));
  const keptBytes = shareOf(KEPT_BYTES, memories.length);
  return memories.map((memory, index) => {
    const size = sizes[index];
    const preview = previewOf(memory, read(memory), { keptBytes, picture: size && { size, side } });
    return outputs.has(memory) ? preview : { ...preview, isInput: true };
  });
}
