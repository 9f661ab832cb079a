import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { MemoryRange, MemorySpec, Operation, Plan } from '../plan/model.ts';
import { vectorLayout } from '../program/layout.ts';
import { listAt, NONE } from '../../trace/model.ts';
import { resolveText } from '../file/testing/resolve-text.ts';
import { dependenciesOf } from './dependencies.ts';
import { parseOrdering, planFor } from './index.ts';
import type { Orderable } from './ordering.ts';

const element = vectorLayout('uchar');
const MEMORIES: MemorySpec[] = [
  { kind: 'buffer', name: 'a', bytes: 8, element, contents: { kind: 'zeros' } },
  { kind: 'buffer', name: 'b', bytes: 8, element, contents: { kind: 'zeros' } },
  { kind: 'sub-buffer', name: 'tail', bytes: 4, element, parent: 'a', offset: 4 },
];

function kernel(reads: MemoryRange[], writes: MemoryRange[]): Operation {
  return {
    type: 'kernel',
    name: 'k',
    program: '',
    kernel: 'k',
    range: { global: [1] },
    args: [],
    reads,
    writes,
  };
}

const anyRange = fc
  .tuple(fc.constantFrom(...MEMORIES), fc.nat(7), fc.nat(7))
  .map(([{ name, bytes }, start, more]) => ({
    memory: name,
    offset: start % bytes,
    bytes: 1 + (more % (bytes - (start % bytes))),
  }));
const anyRanges = fc.array(anyRange, { maxLength: 2 });
const anyOperation = fc.oneof(
  { weight: 5, arbitrary: fc.tuple(anyRanges, anyRanges).map((ranges) => kernel(...ranges)) },
  {
    weight: 4,
    arbitrary: fc.record({ type: fc.constantFrom('write', 'read', 'fill'), range: anyRange }),
  },
  { weight: 2, arbitrary: fc.record({ type: fc.constant('copy'), from: anyRange, to: anyRange }) },
  fc.record({
    type: fc.constantFrom('map', 'unmap'),
    range: anyRange,
    access: fc.constantFrom('read', 'write'),
  }),
  fc.record({ type: fc.constantFrom('marker', 'barrier', 'user') }),
) as fc.Arbitrary<Operation>;
const anyWorkload: fc.Arbitrary<Orderable> = fc
  .array(fc.record({ operation: anyOperation, device: fc.constantFrom(0, 0, 0, 1) }), {
    maxLength: 30,
    size: 'max',
  })
  .map((steps) => ({ steps, memories: MEMORIES, queues: [] }));

/** Byte by byte, and apart from the code under test. */
function touched(operation: Operation): { reads: string[]; writes: string[] } {
  const bytesOf = (side: string, ...ranges: MemoryRange[]) =>
    ranges.flatMap(({ memory, offset, bytes }) =>
      Array.from({ length: bytes }, (_, at) =>
        memory === 'tail' ? `${side} a ${4 + offset + at}` : `${side} ${memory} ${offset + at}`,
      ),
    );
  if (operation.type === 'kernel') {
    return {
      reads: bytesOf('device', ...operation.reads),
      writes: bytesOf('device', ...operation.writes),
    };
  }
  if (operation.type === 'copy') {
    return { reads: bytesOf('device', operation.from), writes: bytesOf('device', operation.to) };
  }
  if (!('range' in operation)) return { reads: [], writes: [] };
  const [device, host] = ['device', 'host'].map((side) => bytesOf(side, operation.range));
  if (operation.type === 'write') return { reads: host, writes: device };
  if (operation.type === 'fill') return { reads: [], writes: device };
  const changesDevice = 'access' in operation && operation.access !== 'read';
  return { reads: device, writes: changesDevice ? [...device, ...host] : host };
}

function mustPrecede(first: Operation, second: Operation): boolean {
  if (first.type === 'user' || second.type === 'user') return false;
  if (first.type === 'barrier' || second.type === 'barrier' || second.type === 'marker')
    return true;
  const [a, b] = [touched(first), touched(second)];
  return (
    a.writes.some((byte) => b.reads.includes(byte) || b.writes.includes(byte)) ||
    a.reads.some((byte) => b.writes.includes(byte))
  );
}

/** For each command, all that OpenCL's rules make finish before it starts. */
function guaranteedBefore({ commands, queues }: Plan): Set<number>[] {
  const before: Set<number>[] = [];
  commands.forEach(({ operation, queue, waitsFor }, index) => {
    const awaitsQueue = ['marker', 'barrier'].includes(operation.type) && waitsFor.length === 0;
    const direct = commands.slice(0, index).flatMap((other, at) => {
      const sameQueue = queue !== NONE && other.queue === queue;
      const held =
        sameQueue &&
        (!queues[queue].outOfOrder || awaitsQueue || other.operation.type === 'barrier');
      return held || other.then === 'finish' || waitsFor.includes(at) ? at : [];
    });
    before.push(new Set(direct.flatMap((at) => [at, ...before[at]])));
  });
  return before;
}

const NAMES = [
  'blocking',
  'in-order',
  'out-of-order',
  'barriers',
  'queues:2',
  'queues:32',
  'by-stage',
];

describe.each(NAMES.flatMap((name) => [name, `${name}+pinned+breadth`]))('%s', (name) => {
  test('keeps every read-after-write, write-after-read and write-after-write pair', () => {
    fc.assert(
      fc.property(anyWorkload, (workload) => {
        const plan = planFor(workload, name);
        const before = guaranteedBefore(plan);
        const places = workload.steps.map(({ operation, device }) => {
          const copies = plan.commands.filter((command) => command.operation === operation);
          expect(copies).toHaveLength(1);
          expect(plan.queues[copies[0].queue]?.device).toBe(
            operation.type === 'user' ? undefined : device,
          );
          return plan.commands.indexOf(copies[0]);
        });
        return workload.steps.every((second, late) =>
          workload.steps
            .slice(0, late)
            .every(
              (first, early) =>
                !mustPrecede(first.operation, second.operation) ||
                before[places[late]].has(places[early]),
            ),
        );
      }),
      { seed: 1, numRuns: 120 },
    );
  });

  test('flushes a queue before another waits for it', () => {
    fc.assert(
      fc.property(anyWorkload, (workload) => {
        const { commands } = planFor(workload, name);
        return commands.every(({ queue, waitsFor }, index) =>
          waitsFor.every((awaited) => {
            const own = commands[awaited].queue;
            return (
              own === queue ||
              commands.slice(awaited, index).some((other) => other.queue === own && other.then)
            );
          }),
        );
      }),
      { seed: 2, numRuns: 100 },
    );
  });
});

test('dependencies are exactly the conflicts that no others imply', () => {
  fc.assert(
    fc.property(anyWorkload, (workload) => {
      const { predecessors } = dependenciesOf(workload);
      const ancestors: Set<number>[] = [];
      workload.steps.forEach(({ operation }, step) => {
        const conflicts = [...ancestors.keys()].filter((early) =>
          mustPrecede(workload.steps[early].operation, operation),
        );
        const implied = new Set(conflicts.flatMap((early) => [...ancestors[early]]));
        expect([...listAt(predecessors, step)]).toEqual(
          conflicts.filter((early) => !implied.has(early)),
        );
        ancestors.push(new Set([...conflicts, ...implied]));
      });
    }),
    { seed: 3, numRuns: 400 },
  );
});

describe('three chunks of upload, kernel and download', () => {
  const floats = { type: 'float', count: 4 };
  const steps = [{ write: 'a' }, { kernel: 'scale', global: 4, args: { n: 4 } }, { read: 'b' }];
  const workload = resolveText({
    steps: [{ chunks: 3, buffers: { a: floats, b: floats }, steps }],
  });

  /** A letter for the command, its queue, `<` its wait list, and `!` for a flush or `.` for a finish. */
  function draw({ commands }: Plan): string {
    const after = { flush: '!', finish: '.', none: '' };
    return commands
      .map(({ operation, queue, waitsFor, then }) => {
        const waits = waitsFor.map((awaited) => `<${awaited}`).join('');
        return `${operation.type[0]}${queue}${waits}${after[then ?? 'none']}`;
      })
      .join(' ');
  }

  test.each([
    ['blocking', 'w0. k0. r0. w0. k0. r0. w0. k0. r0.'],
    ['in-order', 'w0 k0 r0 w0 k0 r0 w0 k0 r0'],
    ['in-order+breadth', 'w0 w0 w0 k0 k0 k0 r0 r0 r0'],
    ['out-of-order', 'w0 k0<0 r0<1 w0 k0<3 r0<4 w0 k0<6 r0<7'],
    ['barriers', 'w0 w0 w0 b0 k0 k0 k0 b0 r0 r0 r0'],
    ['queues:2', 'w0 k0 r0 w1 k1 r1 w0 k0 r0'],
    ['by-stage', 'w0! k1<0! r2<1 w0! k1<3! r2<4 w0! k1<6! r2<7'],
    ['as-written', 'w0 k0 r0 w0 k0 r0 w0 k0 r0'],
  ])('%s', (name, drawing) => {
    expect(draw(planFor(workload, name))).toBe(drawing);
  });

  test("as-written keeps the file's queues and waits, and adds only flushes", () => {
    const written = resolveText({
      queues: { first: {}, second: { outOfOrder: true } },
      buffers: { a: floats, b: floats },
      steps: [
        { write: 'a', queue: 'first' },
        { fill: 'b', queue: 'first' },
        { read: 'a', queue: 'second', waitFor: 'a' },
        { read: 'b', queue: 'second', then: 'finish' },
        { marker: 'end', queue: 'first' },
      ],
    });
    expect(draw(planFor(written, 'as-written'))).toBe('w0! f0 r1<0 r1. m0');
    expect(draw(planFor(written, 'out-of-order'))).toBe('w0 f0 r0<0 r0<1 m0<2<3');
  });
});

test('the branches of a diamond go to different queues', () => {
  const [top, left, right] = [0, 1, 2].map((offset) => ({ memory: 'a', offset, bytes: 1 }));
  const operations = [
    kernel([], [top]),
    kernel([top], [left]),
    kernel([top], [right]),
    kernel([left, right], []),
  ];
  const steps = operations.map((operation) => ({ operation, device: 0 }));
  const { commands } = planFor({ steps, memories: MEMORIES, queues: [] }, 'queues:2');
  expect(commands[1].queue).not.toBe(commands[2].queue);
});

test('a long chain that keeps reading its first input has one edge a step', () => {
  const [input, state] = ['a', 'b'].map((memory) => ({ memory, offset: 0, bytes: 8 }));
  const turn = { operation: kernel([input, state], [state]), device: 0 };
  const steps = [{ operation: kernel([], [input]), device: 0 }, ...Array(200_000).fill(turn)];
  expect(dependenciesOf({ steps, memories: MEMORIES }).predecessors.values).toHaveLength(200_000);
});

test('a long chain that reads what was uploaded in many parts has one edge a step', () => {
  const [input, state] = ['input', 'state'].map((memory) => ({ memory, offset: 0, bytes: 2000 }));
  const parts = Array.from({ length: 2000 }, (_, offset) =>
    kernel([], [{ ...input, offset, bytes: 1 }]),
  );
  const operations = [...parts, ...Array(50_000).fill(kernel([input], [state]))];
  const steps = operations.map((operation) => ({ operation, device: 0 }));
  expect(dependenciesOf({ steps, memories: [] }).predecessors.values).toHaveLength(2000 + 49_999);
});

test('a name is read in any order of options, and a wrong one gets a suggestion', () => {
  expect(planFor({ steps: [], memories: [], queues: [] }, 'queues:3+breadth+pinned')).toMatchObject(
    {
      ordering: 'queues:3+pinned+breadth',
      hostMemory: 'pinned',
    },
  );
  expect(() => parseOrdering('inorder')).toThrow(
    expect.objectContaining({
      failure: expect.objectContaining({ hint: 'Did you mean "in-order"?' }),
    }),
  );
  for (const name of [
    'queues',
    'queues:0',
    'queues:2.5',
    'queues:9999',
    'in-order:2',
    'in-order+fast',
  ]) {
    expect(() => parseOrdering(name)).toThrow();
  }
});
