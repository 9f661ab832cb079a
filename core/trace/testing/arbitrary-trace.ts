import fc from 'fast-check';
import type { Trace } from '../model.ts';
import { makeTrace } from './make-trace.ts';

const command = fc
  .record({
    queue: fc.constantFrom(0, 0, 0, 1, 2),
    type: fc.constantFrom('kernel', 'write', 'marker', 'user'),
    name: fc.constantFrom('Add', 'blur', 'add_rows'),
    bytes: fc.option(fc.nat(4096)),
    start: fc.integer({ min: 100, max: 3000 }),
    ns: fc.oneof(fc.constant(0), fc.nat(8), fc.nat(8), fc.nat(600)),
    wait: fc.option(fc.tuple(fc.nat(50), fc.option(fc.nat(50)))),
    timed: fc.constantFrom(true, true, true, true, true, false),
  })
  .map(({ queue, type, start, ns, wait, timed, ...rest }) => ({
    ...rest,
    type,
    queue: type === 'user' ? null : queue,
    queued: wait && start - wait[0] - (wait[1] ?? 0),
    submit: wait?.[1] == null ? null : start - wait[1],
    ...(timed ? { start, end: start + ns } : { status: 'failed' }),
  }));

/** Crowded times, so that ties, instants and overlaps are common. */
export const arbitraryTrace: fc.Arbitrary<Trace> = fc
  .array(command, { maxLength: 400, size: 'max' })
  .map((commands) => makeTrace({ commands }));

export const arbitraryRange = fc
  .tuple(fc.nat(3600), fc.integer({ min: 1, max: 3600 }))
  .map(([start, ns]) => ({ start, end: start + ns }));

export function timedRows({ commands }: Trace): number[] {
  return [...commands.start.keys()].filter((row) => !Number.isNaN(commands.start[row]));
}
