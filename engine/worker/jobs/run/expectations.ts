import { compareOutputs, outputScales, type Tolerance } from '#core/studies/compare/outputs.ts';
import { ClscopeError } from '#core/base/errors.ts';
import { accessesOf } from '#core/workload/ordering/accesses.ts';
import type { MemorySpec } from '#core/workload/plan/model.ts';
import { countOf, formatCount } from '#core/base/units.ts';
import { elementOf } from '#core/workload/file/memories.ts';
import type { Expectation, Workload } from '#core/workload/plan/workload.ts';
import { formatElement } from '#core/workload/file/preview.ts';
import { elementCount } from '#core/workload/file/scope.ts';
import type { Session } from '../../../backends/session.ts';

/** A name that no workload can give to a buffer of its own. */
const EXPECTED = 'expected output';

function elementAt(pieces: Iterable<Uint8Array>, memory: MemorySpec, index: number): string {
  const element = elementOf(memory);
  let offset = index * element.bytes;
  for (const piece of pieces) {
    if (offset < piece.length) return formatElement(element, piece, offset);
    offset -= piece.length;
  }
  return 'nothing';
}

/** Whether the last step to touch the memory downloads all of it. */
function endsOnHost(memory: MemorySpec, { steps, memories }: Workload): boolean {
  const specs = new Map(memories.map((spec) => [spec.name, spec]));
  const root = memory.kind === 'sub-buffer' ? memory.parent : memory.name;
  const last = steps.findLast(({ operation }) =>
    accessesOf(operation, specs).some((access) => access.memory === root),
  )?.operation;
  return (
    last?.type === 'read' && last.range.memory === memory.name && last.range.bytes === memory.bytes
  );
}

function allocateExpected(
  session: Session,
  memory: MemorySpec,
  contents: Expectation['contents'],
): Promise<void> {
  const common = { name: EXPECTED, bytes: memory.bytes, contents };
  return session.allocate(
    memory.kind === 'image'
      ? { ...memory, ...common }
      : { kind: 'buffer', element: elementOf(memory), ...common },
  );
}

async function faultOf(
  session: Session,
  workload: Workload,
  memory: MemorySpec,
  { contents, tolerance }: Expectation,
): Promise<string | null> {
  const element = elementOf(memory);
  await allocateExpected(session, memory, contents);
  const side = endsOnHost(memory, workload) ? 'host' : 'device';
  const expected = () => session.read(EXPECTED, 'device');
  const actual = () => session.read(memory.name, side);
  const { count, worst, first } = compareOutputs(expected, actual(), element, {
    stated: tolerance,
  });
  if (first === null) return null;
  const values = `${elementAt(actual(), memory, first)}, not ${elementAt(expected(), memory, first)}`;
  const margin =
    tolerance > 0 && Number.isFinite(worst)
      ? ` The worst is off by ${worst.toPrecision(2)} relative, and ${tolerance} is allowed.`
      : '';
  return `"${memory.name}" is wrong in ${formatCount(count)} of ${countOf(elementCount(memory), 'element')}: at index ${formatCount(first)} it holds ${values}.${margin}`;
}

/** Holds what the latest run left against the output that the workload expects. */
export async function checkExpectations(session: Session, workload: Workload): Promise<void> {
  const memories = new Map(workload.memories.map((memory) => [memory.name, memory]));
  const faults: string[] = [];
  for (const expectation of workload.expectations) {
    const memory = memories.get(expectation.memory);
    const fault = memory && (await faultOf(session, workload, memory, expectation));
    if (fault) faults.push(fault);
  }
  session.free(EXPECTED);
  if (faults.length === 0) return;
  const [message, ...others] = faults;
  throw new ClscopeError({ kind: 'wrong-output', message, detail: others.join('\n') || undefined });
}

/**
 * By memory, for holding one run against another. The scale is that of what the workload expects:
 * where that is zeros, a run holds only rounding noise, which is no scale.
 */
export async function tolerancesOf(
  session: Session,
  { memories, expectations }: Workload,
  asked?: number,
): Promise<Map<string, Tolerance>> {
  const tolerances = new Map<string, Tolerance>(memories.map(({ name }) => [name, { asked }]));
  for (const { memory: name, contents, tolerance: stated } of expectations) {
    const memory = memories.find((each) => each.name === name);
    if (!memory || !(stated || asked)) continue;
    await allocateExpected(session, memory, contents);
    const scales = outputScales(session.read(EXPECTED, 'device'), elementOf(memory));
    tolerances.set(name, { asked, stated, scales });
    session.free(EXPECTED);
  }
  return tolerances;
}
