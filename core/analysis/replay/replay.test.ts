import { expect, test } from 'vitest';
import { makeTrace, syntheticTrace } from '../../trace/testing/make-trace.ts';
import { groundworkOf } from '../groundwork.ts';
import { drawn } from '../testing/drawing.ts';
import { MS, played, times } from '../testing/program.ts';
import { whatIf } from './gains.ts';
import { replayer } from './replay.ts';

const PROGRAMS = {
  'a host that waits for each result': (cl, ns) =>
    times(8, () => {
      cl.kernel('blur', ns);
      cl.read(MS);
      cl.work(3 * MS);
    }),
  'a host that works beside the kernel, for longer than half of it': (cl, ns) =>
    times(8, () => {
      cl.kernel('blur', ns);
      cl.work(3 * MS);
      cl.finish();
    }),
  'a host that is slower than the kernel': (cl, ns) => {
    times(8, () => {
      cl.kernel('blur', ns);
      cl.work(6 * MS);
    });
    cl.finish();
  },
  'a host far ahead': (cl, ns) => {
    times(8, () => {
      cl.kernel('blur', ns);
      cl.kernel('sum', MS, { queue: 1 });
    });
    cl.finish(1, 1);
  },
};

test.each(Object.keys(PROGRAMS))('twice as fast is what happens to %s', (name) => {
  const [before, after] = [4 * MS, 2 * MS].map((ns) => played((cl) => PROGRAMS[name](cl, ns)));
  expect(whatIf(before.trace, 'blur', 2).gainNs).toBe(before.wallNs - after.wallNs);
});

test('with no change, a busy trace ends where it did', () => {
  const groundwork = groundworkOf(syntheticTrace(3000));
  expect(replayer(groundwork)(groundwork.scopes[0], {})).toBe(0);
});

test('a kernel off the critical path gains nothing, and one on it only until another path is longer', () => {
  const { trace } = drawn(
    `q0 |aaaaaaaacc
     q1 |bbbbbb`,
    { c: { after: 'ab' } },
  );
  expect(whatIf(trace, 'b', 2).gainNs).toBe(0);
  expect(whatIf(trace, 'a', 2).gainNs).toBe(2 * MS);
});

function inTwoProcesses(secondAt: number) {
  return makeTrace({
    processes: [0, 1].map((id) => ({ id, name: 'app' })),
    threads: [0, 1].map((id) => ({ id, name: 'main', process: id })),
    queues: [0, 1].map((id) => ({ id, process: id })),
    commands: ['a', 'b'].map((name, queue) => ({
      name,
      queue,
      queued: queue * secondAt,
      start: queue * secondAt,
      end: queue * secondAt + 100,
    })),
  });
}

test('a process gains nothing beside another that takes as long, and all of it before one', () => {
  expect(whatIf(inTwoProcesses(0), 'a', 2).gainNs).toBe(0);
  expect(whatIf(inTwoProcesses(200), 'a', 2).gainNs).toBe(50);
});

test('there is no estimate from the host’s clock, or of a kernel that never ran', () => {
  const { trace } = played((cl) => cl.kernel('blur', MS), { device: { timing: 'host' } });
  expect(whatIf(trace, 'blur', 2)).toMatchObject({ gainNs: null, lacks: 'the device’s own times' });
  expect(() => whatIf(trace, 'blurr', 2)).toThrow('No kernel named "blurr"');
});
