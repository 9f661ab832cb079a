import fc from 'fast-check';

const access = fc.record({
  buffer: fc.nat(1),
  offset: fc.nat(6),
  bytes: fc.integer({ min: 1, max: 5 }),
});

const step = fc.record({
  type: fc.constantFrom('kernel', 'kernel', 'kernel', 'write', 'read', 'marker', 'barrier', 'user'),
  queue: fc.nat(2),
  waits: fc.array(fc.nat(), { maxLength: 2 }),
  reads: fc.array(access, { maxLength: 2 }),
  writes: fc.array(access, { maxLength: 1 }),
  then: fc.constantFrom(null, null, null, null, null, null, 'block', 'finish', 'wait'),
  delay: fc.nat(30),
  duration: fc.nat(40),
  timeless: fc.nat(9).map((value) => value === 0),
});

/**
 * What `makeTrace` takes, for any mixture of queues, wait lists, barriers, user events and host
 * waits. The times are arbitrary, as a file's may be: they need not respect the order.
 */
export const arbitraryTrace = fc
  .record({
    outOfOrder: fc.tuple(fc.boolean(), fc.boolean(), fc.boolean()),
    steps: fc.array(step, { maxLength: 24, size: 'max' }),
  })
  .map(({ outOfOrder, steps }) => {
    const hostCalls = [];
    const commands = steps.map(({ type, queue, waits, then, delay, duration, ...step }, id) => {
      const now = id * 10;
      const isUser = type === 'user';
      const works = !['marker', 'barrier', 'user'].includes(type);
      const kind = then === 'block' && !isUser ? 'blocking-enqueue' : 'enqueue';
      const thread = id % 2;
      hostCalls.push({ kind, thread, command: id, start: now, end: now + 2 });
      if (then === 'finish')
        hostCalls.push({ kind: then, thread, queue, start: now + 3, end: now + 4 + delay });
      if (then === 'wait')
        hostCalls.push({
          kind: then,
          thread,
          waitsFor: [delay % (id + 1)],
          start: now + 3,
          end: now + 6,
        });
      return {
        id,
        type,
        queue: isUser ? null : queue,
        queued: now,
        ...(!step.timeless && { start: now + delay, end: now + delay + duration }),
        waitsFor: id === 0 || isUser ? [] : waits.map((value) => value % id),
        ...(works && { reads: step.reads, writes: step.writes }),
      };
    });
    return { commands, hostCalls, queues: outOfOrder.map((value) => ({ outOfOrder: value })) };
  });
