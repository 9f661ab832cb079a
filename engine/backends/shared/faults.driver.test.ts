import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { median } from '#core/base/quantiles.ts';
import type { KernelForm } from '#core/workload/form/target.ts';
import { TraceCollector } from '#core/capture/collector.ts';
import { COMMAND_STATUSES } from '#core/trace/model.ts';
import { scratchFolder } from '../../../cli/testing/run-cli.ts';
import { thisMachine } from '../../machine/machine.ts';
import { BOTH_APIS, describeEachDriver } from '../../testing/drivers.ts';
import { buffer, build, launch, planOf, sourceFor, valuesIn } from '../../testing/plans.ts';

const ENDS_TOGETHER = {
  driver: /rusticl (?!22)/,
  reason: 'no command is reported before all of its flush have run',
};

describeEachDriver(
  'faults',
  ({ device, choice, open, testDespite }) => {
    function save(source: string): string {
      const { name, text } = sourceFor(device, source);
      const path = join(scratchFolder(), name);
      writeFileSync(path, text);
      return path;
    }

    /** Runs an upload, the kernel and a download in an engine process. */
    async function runKernel(
      body: string,
      form: KernelForm,
      stopWhen?: (statuses: string[]) => boolean,
    ) {
      const path = save(`kernel void k(global volatile int* a, ulong n) { ${body} }`);
      const collector = new TraceCollector();
      const statuses = () =>
        [...collector.snapshot().commands.status].map((code) => COMMAND_STATUSES[code]);
      let printed = '';
      let patience;
      onTestFinished(() => clearTimeout(patience));
      const job = thisMachine.start(
        'run',
        { device: choice, target: { path, form }, repeat: 2 },
        (event) => {
          if (event.kind === 'output' && event.stream === 'stdout') printed += event.text;
          if (event.kind !== 'capture') return;
          // An endless kernel must not outlive a test that waits in vain.
          if (stopWhen) patience ??= setTimeout(() => job.stop(), 20_000);
          collector.add(event.event);
          if (stopWhen?.(statuses())) job.stop();
        },
      );
      const outcome = await job.outcome;
      const warnings = collector.finish().warnings.map(({ code }) => code);
      return { outcome, statuses: statuses(), warnings, printed };
    }
    const form = (n: number) => ({ global: '1', args: { a: '4:ones', n: String(n) } });

    testDespite(
      [
        { driver: /Oclgrind/, reason: 'the simulator reports the write and goes on' },
        ENDS_TOGETHER,
      ],
      'keeps what had finished when a kernel writes far out of bounds',
      async () => {
        const { outcome, statuses, warnings } = await runKernel('a[n] = 1;', form(2 ** 44));
        expect(outcome).toMatchObject({
          ok: false,
          failure: { hint: expect.stringContaining('outside a buffer') },
        });
        // NVIDIA’s driver no longer tells which commands had finished before the fault.
        expect(statuses[0]).toBe(
          (warnings.includes('fate-unknown') || device.api === 'cuda') &&
            statuses[0] === 'unfinished'
            ? 'unfinished'
            : 'complete',
        );
        expect(statuses[1]).toMatch(/unfinished|failed/);
      },
    );

    testDespite(
      [ENDS_TOGETHER],
      'keeps what had finished when an endless kernel is stopped',
      async ({ skip }) => {
        // It leaves every loop after 65,535 turns, so whether Stop comes first is chance.
        skip(device.platform === 'rusticl' && device.driver.startsWith('22.'), 'endless loops');
        // CUPTI holds the upload's record back with the kernel's, and the download blocks in its call.
        const expected =
          device.api === 'cuda'
            ? ['unfinished', 'unfinished']
            : ['complete', 'unfinished', 'unfinished'];
        const { outcome, statuses } = await runKernel(
          'while (a[0] == n) {}',
          form(1),
          (seen) => seen.join() === expected.join(),
        );
        expect(outcome).toMatchObject({ ok: false, failure: { kind: 'cancelled' } });
        expect(statuses).toEqual(expected);
      },
    );

    test('passes on what each repeat prints, and nothing from the warm-up', async () => {
      const { outcome, printed } = await runKernel('printf("%d}{\\n", a[0] + (int)n);', form(6));
      expect(outcome.ok).toBe(true);
      expect(printed).toBe('7}{\n7}{\n');
    });

    testDespite(
      [{ driver: /Oclgrind/, reason: 'the simulator reports the write and goes on' }],
      'passes on what a kernel printed before the next one crashed',
      async () => {
        const program = save(
          `kernel void talk(global int* a) { printf("got %d\\n", a[0]); }
        kernel void stray(global int* a) { a[(ulong)a[0] << 44] = 1; }`,
        );
        const path = join(scratchFolder(), 'k.workload.json');
        const steps = ['talk', 'stray'].map((kernel) => ({
          kernel,
          global: [1],
          args: { a: 'a' },
        }));
        const buffers = { a: { type: 'int', count: 1, contents: 'ones' } };
        writeFileSync(path, JSON.stringify({ program, buffers, steps }));
        let printed = '';
        const job = thisMachine.start('run', { device: choice, target: { path } }, (event) => {
          if (event.kind === 'output' && event.stream === 'stdout') printed += event.text;
        });
        expect([(await job.outcome).ok, printed]).toEqual([false, 'got 1\n']);
      },
    );

    test('releases events as it goes: memory stays flat over a flood of launches', async () => {
      const session = await open();
      await build(session, 'kernel void count(global int* a) { a[0]++; }');
      await buffer(session, 'a', 'int', 1);
      const operation = launch('count', 1, 'a');
      const chain = Array.from({ length: 1000 }, (_, row) => ({
        operation,
        queue: 0,
        waitsFor: row ? [row - 1] : [],
      }));
      const plan = session.prepare(planOf(chain));
      // Memory is sampled as each batch arrives, so a fast driver needs more launches for enough of them.
      const timedRepeats = 20;
      let begunAt = 0;
      for (const repeats of [1, timedRepeats]) {
        begunAt = performance.now();
        await plan.run({ repeats, restore: false, onCapture() {} });
      }
      const repeats = Math.max(
        150,
        Math.ceil((timedRepeats * 6000) / (performance.now() - begunAt)),
      );
      const launches = 1000 * repeats;
      const sizes: { finished: number; bytes: number }[] = [];
      let finished = 0;
      await plan.run({
        repeats,
        restore: false,
        onCapture(event) {
          if (event.kind !== 'finished') return;
          finished += event.command.length;
          const { rss, heapTotal, arrayBuffers } = process.memoryUsage();
          if (finished >= (launches * (5 + sizes.length)) / 15) {
            sizes.push({ finished, bytes: rss - heapTotal - arrayBuffers });
          }
        },
      });
      plan.release();
      expect([finished, ...valuesIn(session, 'a', 'int')]).toEqual([
        launches,
        launches + 1000 * (1 + timedRepeats),
      ]);
      // A kept event costs every driver at least 250 bytes, in every stretch. V8's own heap grows and
      // shrinks in a few large steps, which the median passes over.
      const growth = sizes
        .slice(1)
        .map((size, at) => (size.bytes - sizes[at].bytes) / (size.finished - sizes[at].finished));
      expect(median(growth)).toBeLessThan(200);
    });
  },
  BOTH_APIS,
);
