import { blankCommand, blankHeader, TraceBuilder } from '../../trace/builder.ts';
import type { Trace } from '../../trace/model.ts';

const whole = (buffer: number, offset = 0, bytes = 1 << 30) => [{ buffer, offset, bytes }];
const WRITER = { reads: [], writes: whole(0) };
const READER = { reads: whole(0), writes: [] };
const TABLE_READER = { reads: [...whole(0), ...whole(1)], writes: [] };

function build(count: number, queueCount: number, outOfOrder: boolean, describe): Trace {
  const builder = new TraceBuilder();
  const command = blankCommand();
  const indices = new Map();
  for (let id = 0; id < count; id++) {
    const {
      name = 'k',
      traits = WRITER,
      waitsFor = [],
      start = id * 10,
      end = start + 10,
    } = describe(id);
    if (!indices.has(traits)) indices.set(traits, builder.dictionary.traitsIndex(traits));
    Object.assign(command, { id, type: 0, queue: id % queueCount, queued: id, start, end });
    command.name = builder.dictionary.nameIndex(name);
    command.traits = indices.get(traits);
    builder.addCommand(command);
    for (const awaited of waitsFor) builder.addWait(awaited);
  }
  return builder.finish({
    ...blankHeader(),
    devices: [{ id: 0, name: 'Test device', timing: 'device' }],
    queues: Array.from({ length: queueCount }, (_, id) => ({ id, device: 0, outOfOrder })),
  });
}

const back = (id: number, distance: number) => (id >= distance ? [id - distance] : []);
const FAN = 10_001;

/** Traces of any length, free of hazards, on which a plain algorithm would take quadratic time. */
export const WORST_SHAPES: Record<string, (count: number) => Trace> = {
  'all overlapping, in reverse': (count) =>
    build(count, 1, true, (id) => ({ traits: READER, start: 2 * count - id, end: 3 * count })),
  '1,000 queues on one buffer': (count) =>
    build(count, 1000, false, (id) => ({ waitsFor: back(id, 1) })),
  'a name each': (count) =>
    build(count, 1, false, (id) => ({ name: `k${id}`, end: id * 10 + (id % 10) })),
  'wait lists of 10,000': (count) =>
    build(count, 1, true, (id) =>
      id % FAN === 0
        ? { waitsFor: Array.from({ length: id && FAN - 1 }, (_, i) => id - 1 - i) }
        : { traits: READER, waitsFor: [id - (id % FAN)] },
    ),
  'one chain on one buffer': (count) => build(count, 1, true, (id) => ({ waitsFor: back(id, 1) })),
  'eight chains that read two tables': (count) =>
    build(count, 1, true, (id) =>
      id < 2
        ? { traits: { reads: [], writes: whole(id) } }
        : { traits: TABLE_READER, waitsFor: id < 10 ? [0, 1] : [id - 8] },
    ),
  'pieces written, then the whole again and again': (count) =>
    build(count, 2, false, (id) => ({
      traits: id < count / 10 ? { reads: [], writes: whole(0, id, 1) } : WRITER,
      waitsFor: back(id, 1),
    })),
};
