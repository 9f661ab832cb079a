import { makeTrace } from '../../trace/testing/make-trace.ts';
import { analyse } from '../analyse.ts';

export const US = 1000;
export const MS = 1_000_000;

/**
 * Plays a program on an ideal device, which runs one command at a time. A call costs 2 µs, a command
 * starts 5 µs after it could, and a wait returns 5 µs after its end. `at` is the line of the call.
 */
export function played(program, { device = {}, ...header } = {}) {
  const [commands, hostCalls, buffers, builds, ranges] = [[], [], [], [], []];
  let [now, free] = [0, 0];
  function call(kind, name, end, { at = hostCalls.length + 1000, ...rest } = {}) {
    hostCalls.push({
      kind,
      name,
      start: now,
      end,
      stack: ['main app.c:1', `step app.c:${at}`],
      ...rest,
    });
    now = end;
  }
  function enqueue(name, { blocking = false, at, queue = 0, ns, ...command }) {
    const start = Math.max(now, free) + 5 * US;
    free = start + ns;
    commands.push({ queue, queued: now, start, end: free, reads: [], writes: [], ...command });
    const [kind, end] = blocking ? ['blocking-enqueue', free + 5 * US] : ['enqueue', now + 2 * US];
    call(kind, name, end, { at, command: commands.length - 1 });
  }
  program({
    work: (ns) => (now += ns),
    call: (kind, name, ns, at) => call(kind, name, now + ns, { at }),
    kernel: (name, ns, more) => enqueue('clEnqueueNDRangeKernel', { name, ns, ...more }),
    write: (ns, more) =>
      enqueue('clEnqueueWriteBuffer', { type: 'write', bytes: 1 << 20, ns, ...more }),
    read: (ns, more) =>
      enqueue('clEnqueueReadBuffer', { type: 'read', bytes: 1 << 20, blocking: true, ns, ...more }),
    finish: (at, queue = 0) =>
      call('finish', 'clFinish', Math.max(now, free) + 5 * US, { at, queue }),
    build(ns, build) {
      builds.push({ thread: 0, start: now, ...build });
      call('build', 'clBuildProgram', now + ns, { at: 7 });
    },
    buffer(bytes, ns, more) {
      const buffer = {
        id: buffers.length,
        name: 'b',
        bytes,
        created: now,
        stack: ['step app.c:8'],
        ...more,
      };
      buffers.push(buffer);
      call('allocate', 'clCreateBuffer', now + ns, { at: 8 });
      return buffer;
    },
    release(buffer, ns) {
      buffer.released = now;
      call('release', 'clReleaseMemObject', now + ns, { at: 9 });
    },
    range(name, body) {
      const start = now;
      body();
      ranges.push({ name, start, end: now });
    },
  });
  const trace = makeTrace({
    ...{ commands, hostCalls, buffers, builds, ranges },
    devices: [{ id: 0, name: 'Test device', timing: 'device', type: 'gpu', ...device }],
    processes: [{ id: 0, name: 'app', start: 0, end: Math.max(now, free) }],
    ...header,
  });
  const analysis = analyse(trace);
  const finding = (code: string) => analysis.findings.find((each) => each.code === code);
  return { trace, analysis, finding, wallNs: analysis.wall.ns };
}

export function times(count: number, body: (turn: number) => void): void {
  for (let turn = 0; turn < count; turn++) body(turn);
}
