import { describe, expect, test } from 'vitest';
import { callSiteOf } from '../../trace/stacks.ts';
import { MS, played, times, US } from '../testing/program.ts';

/** Plays the program as written and as advised: the estimate must be what the advice gains. */
function expectGain(code: string, program, options?) {
  const [before, after] = [false, true].map((advised) =>
    played((cl) => program(cl, advised), options),
  );
  const gainedNs = before.wallNs - after.wallNs;
  expect(gainedNs).toBeGreaterThan(0);
  expect(before.finding(code).gain.ns / gainedNs).toBeGreaterThan(0.95);
  expect(before.finding(code).gain.ns / gainedNs).toBeLessThan(1.02);
  expect(after.finding(code)).toBeUndefined();
  return { ...before.finding(code), site: callSiteOf(before.trace, before.finding(code).stack) };
}

const whole = (buffer) => [{ buffer: buffer.id, offset: 0, bytes: buffer.bytes }];

describe('needless waits', () => {
  const steps = (cl, advised, kernel = {}) => {
    times(20, () => {
      cl.kernel('step', 3 * MS, kernel);
      if (!advised) cl.finish(41);
      cl.work(2 * MS);
    });
    cl.read(MS);
  };
  const found = (program, options?) => played(program, options).finding('needless-synchronisation');

  test('hide the host’s work once they are gone', () => {
    const { site, evidence, nextStep } = expectGain('needless-synchronisation', steps);
    expect(site).toMatchObject({ file: 'app.c', line: 41 });
    expect(evidence).toMatch(/^20 waits .* clFinish at app.c:41\.$/);
    expect(nextStep).toMatch(/^Remove the wait/);
  });

  test('gain only the latency where kernels fill the host’s own cores', () => {
    const device = { type: 'cpu', computeUnits: 2 };
    const { gain } = found((cl) => steps(cl, false, { global: [4096], local: [64] }), { device });
    expect(gain.ns).toBeLessThan(MS);
  });

  test('between two queues need an event in their place', () => {
    const { nextStep, severity } = found((cl) =>
      times(12, () => {
        cl.kernel('blur', MS, { queue: 1 });
        cl.finish(5, 1);
        cl.read(MS);
      }),
    );
    expect(nextStep).toContain('pass the earlier one’s event');
    expect(severity).toBe('note');
  });

  test.each([
    ['a download', (cl) => cl.read(MS, { blocking: false })],
    ['an upload, whose memory the host may then fill again', (cl) => cl.write(MS)],
    ['a map', (cl) => cl.read(MS, { type: 'map', blocking: false })],
    ['a kernel on shared memory', (cl, svm) => cl.kernel('svm', MS, { writes: whole(svm) })],
  ])('are not those for %s', (_, command) => {
    const program = (cl) => {
      const svm = cl.buffer(64, US, { shared: true });
      times(20, () => {
        command(cl, svm);
        cl.kernel('step', MS);
        cl.finish(41);
        cl.work(MS);
      });
    };
    expect(found(program)).toBeUndefined();
  });

  test('are not looked for where a trace may lack waits', () => {
    expect(
      found((cl) => steps(cl, false), { meta: { dependenciesUnknown: true } }),
    ).toBeUndefined();
  });
});

describe('blocking transfers', () => {
  test('keep the host from preparing the next', () => {
    expectGain('blocking-transfers', (cl, advised) => {
      times(10, () => {
        cl.work(2 * MS);
        cl.write(3 * MS, { blocking: !advised });
        cl.kernel('add', MS);
      });
      cl.read(MS);
    });
  });

  test('promise nothing of a download on which the host may compute', () => {
    const { analysis, wallNs } = played((cl) =>
      times(10, () => {
        cl.write(MS, { blocking: true });
        cl.kernel('add', 4 * MS);
        cl.read(MS);
        cl.work(5 * MS);
      }),
    );
    expect(analysis.findings.map(({ code }) => code)).toContain('host-bound');
    for (const { gain } of analysis.findings) expect(gain?.ns ?? 0).toBeLessThan(wallNs / 500);
  });
});

describe('what is made anew', () => {
  const loop = (cl, before) =>
    times(5, (turn) => {
      before(turn);
      cl.kernel('step', MS);
      cl.read(MS);
    });

  test('the same program', () => {
    const { site } = expectGain('repeated-build', (cl, advised) =>
      loop(cl, (turn) => (turn === 0 || !advised) && cl.build(30 * MS, { digest: 'a' })),
    );
    expect(site.line).toBe(7);
  });

  test('another program each time has no gain that is sure', () => {
    const { finding } = played((cl) =>
      loop(cl, (turn) => cl.build(30 * MS, { digest: `${turn}` })),
    );
    expect(finding('repeated-build')).toMatchObject({
      title: 'A program is built in each iteration',
      gain: null,
    });
  });

  test('one source for three contexts at the start is no repeat', () => {
    const { finding } = played((cl) => {
      times(3, () => cl.build(30 * MS, { digest: 'a' }));
      loop(cl, () => 0);
    });
    expect(finding('repeated-build')).toBeUndefined();
  });

  test('a buffer', () => {
    expectGain('repeated-allocation', (cl, advised) => {
      let buffer;
      times(6, (turn) => {
        if (turn === 0 || !advised) buffer = cl.buffer(1 << 20, MS);
        cl.kernel('fill', MS, { writes: whole(buffer) });
        cl.read(MS, { reads: whole(buffer) });
        if (turn === 5 || !advised) cl.release(buffer, 2 * MS);
      });
    });
  });

  test('buffers that are all kept cannot be one', () => {
    const { finding } = played((cl) => {
      const kept = [];
      loop(cl, () => kept.push(cl.buffer(64, MS)));
      for (const buffer of kept) cl.release(buffer, MS);
    });
    expect(finding('repeated-allocation')).toBeUndefined();
  });
});

test('small transfers gain what they cost one by one', () => {
  expectGain('small-transfers', (cl, advised) =>
    times(4, () => {
      times(advised ? 1 : 100, () =>
        cl.write(3 * US, { bytes: advised ? 6400 : 64, blocking: true }),
      );
      cl.kernel('use', MS);
      cl.read(100 * US);
    }),
  );
});

test('mapping saves the copies, and not the first touch of a new buffer', () => {
  const gainOf = (isNew) =>
    played(
      (cl) => {
        let buffer;
        times(4, (turn) => {
          if (turn === 0 || isNew) buffer = cl.buffer(1 << 20, US);
          cl.write(10 * MS, { writes: whole(buffer) });
          cl.kernel('use', MS, { reads: whole(buffer) });
          cl.finish();
        });
      },
      { device: { type: 'cpu' } },
    ).finding('transfers-dominate').gain.ns;
  expect([gainOf(false), gainOf(true)]).toEqual([30 * MS, 0]);
});

test('a failed build comes with its log, though no command ran', () => {
  const { finding } = played((cl) => cl.build(MS, { failedWith: -11, log: 'k.cl:1: error' }));
  expect(finding('build-failed')).toMatchObject({ severity: 'problem', detail: 'k.cl:1: error' });
  expect(finding('build-failed').evidence).toContain('clBuildProgram at app.c:7');
});

test('a gap is named by the call that fills it', () => {
  const { finding } = played((cl) => {
    cl.write(MS, { blocking: true });
    cl.call('query', 'clGetProgramInfo', 900 * MS, 12);
    cl.read(MS);
  });
  expect(finding('host-bound').evidence).toContain('in clGetProgramInfo at app.c:12');
  expect(finding('host-bound').nextStep).not.toContain('Enqueue ahead');
});
