import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseWorkload } from '#core/workload/file/parse.ts';
import { compile } from '#engine/machine/recording/testing/compile.ts';
import { suiteFolder } from '#engine/machine/recording/testing/record.ts';
import { describeEachDriver } from '#engine/testing/drivers.ts';
import { runCli, scratchFolder } from '../testing/run-cli.ts';

const program = compile('frames', suiteFolder());
const FRAME_BYTES = 4096;

describeEachDriver('capturing from a program with frames', ({ device, choice }) => {
  function inFolder() {
    const here = { cwd: scratchFolder(), env: { TEST_PLATFORM: device.platform } };
    const read = (name: string) => readFileSync(join(here.cwd, name));
    return {
      cwd: here.cwd,
      read,
      record: (...words: string[]) => runCli(['record', '-o', 't.json', ...words], here),
      use: (...words: string[]) => runCli([...words, '--device', choice], here),
      workload: (stem: string) =>
        parseWorkload(read(`${stem}.workload.json`).toString(), stem).document,
      frames: (from: number, to: number) =>
        read('frames.raw').subarray((from - 1) * FRAME_BYTES, to * FRAME_BYTES),
    };
  }

  test('an iteration replays to the program’s bytes, and notices other ones', async () => {
    const { cwd, record, use, read, frames, workload } = inFolder();
    const recorded = await record('--capture-range', 'iteration:3', program);
    expect(recorded.status, recorded.stderr).toBe(0);
    expect(recorded.stderr).toContain('Transfers of a rectangle');
    const replay = await use('run', 'iteration.workload.json', '--dump', 'sums_downloads=got.raw');
    expect(replay.status, replay.stderr).toBe(0);
    expect(read('got.raw')).toEqual(frames(3, 3));
    expect(replay.stdout).not.toMatch(/hazard/i);
    expect(
      workload('iteration').steps.some((step) => 'hostMs' in step && Number(step.hostMs) >= 20),
    ).toBe(true);

    writeFileSync(join(cwd, 'iteration.sums_downloads.raw'), frames(2, 2));
    expect((await use('run', 'iteration.workload.json')).status).toBe(1);
  });

  test('every ordering of a range gives those bytes, and keeps the host’s time', async () => {
    const { record, use, read, frames } = inFolder();
    await record('--capture-range', '0..', program);
    expect(read('range.sums_downloads.raw')).toEqual(frames(1, 5));
    const { stdout, stderr } = await use(
      'compare',
      'range.workload.json',
      '--set',
      'independent=1',
      '--rounds',
      '1',
      '--json',
    );
    const { results, notes } = JSON.parse(stdout || stderr);
    expect(results[0]).toMatchObject({ name: 'as-written', verdict: 'baseline' });
    for (const { outputsMatch, medianNs } of results.filter((each) => each.medianNs)) {
      expect(outputsMatch).toBe(true);
      expect(medianNs).toBeGreaterThan(80e6);
    }
    expect(notes.join()).toContain('taken to be independent');
    expect(notes.join()).not.toContain('own output');
  });

  test('a second run that differs is named, and the trace is kept', async () => {
    const { cwd, record } = inFolder();
    const { status, stderr } = await record('--capture-range', 'iteration:2', program, 'changing');
    expect(stderr).toContain('was mix_in over 512, not mix_in over 1024');
    expect([status, existsSync(join(cwd, 't.json'))]).toEqual([1, true]);
  });

  test('several launches are saved, typed, whatever else is mistyped', async () => {
    const { record, use, read, frames, workload } = inFolder();
    const wanted = ['mix_in', 'mix_on', 'mix_in:4', 'mix_in:6'].flatMap((each) => [
      '--capture',
      each,
    ]);
    const { status, stderr } = await record(...wanted, program);
    expect(status).toBe(1);
    expect(stderr).toMatch(/named mix_on; it launched mix_in[^]*launch 6 of mix_in/);
    expect(workload('mix_in').steps).toMatchObject([{ args: { step: 'step', length: 1 } }]);
    await use('run', 'mix_in-2.workload.json', '--dump', 'sums=got.raw');
    expect(read('got.raw')).toEqual(frames(4, 4));
  });

  test('a cached binary gives way to its source', async () => {
    const { record, read } = inFolder();
    await record(program, 'cached');
    expect((await record('--capture', 'mix_in', program, 'cached')).stderr).toContain(
      '--refuse-binaries',
    );
    await record('--capture', 'mix_in', '--refuse-binaries', program, 'cached');
    expect(read('mix_in-2.captured.cl').toString()).toContain('kernel void mix_in');
  });
});
