import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { describeEachDriver } from '#engine/testing/drivers.ts';
import { handleTune } from '../tune.ts';
import { mayBuildAhead } from './sweep.ts';

function targetOf(source: string) {
  const folder = mkdtempSync(join(tmpdir(), 'clscope-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'k.cl');
  writeFileSync(path, source);
  return { path, form: { global: '1', options: '-DN=0', args: { out: '1:zeros' } } };
}

describeEachDriver('a sweep', ({ device, open }) => {
  const onPocl = test.runIf(device.platform.startsWith('Portable'));

  onPocl(
    'that builds ahead gives each configuration its own program and its own failure',
    async () => {
      const target = targetOf(`#if N == 2
      #error two
      #endif
      kernel void k(global int* out) { *out = N == 3; }`);
      const events = [];
      const request = {
        target,
        defines: { N: ['0', '1', '2', '3', '4'] },
        locals: [[1]],
        repeat: 1,
      };
      const context = { emit: (event) => events.push(event), openSession: open };
      const { trials } = await handleTune(request, context, () => true);
      expect(trials.map(({ status }) => status)).toEqual(['ok', 'ok', 'failed', 'wrong', 'ok']);
      const runs = events.filter(({ kind, isBuild }) => kind === 'trying' && !isBuild);
      expect(runs.map(({ isAlone }) => isAlone)).toEqual([true, false, false, true]);
      expect(mayBuildAhead(device)).toBe(false);
    },
  );

  onPocl('takes the win from one that is wrong only when it is run again', async () => {
    const target = targetOf(`kernel void k(global uint* out) {
      uint x = *out;
      for (int i = 0; i < (N ? 0 : 5000000); i++) x = x * x + 3;
      *out = N ? 7 : x ? 7 : 8;
    }`);
    // A race cannot be had on demand, so one reading of the output is spoiled in its place.
    let spoiled = 0;
    const emit = ({ kind }) => void (kind === 'confirming' && spoiled === 0 && spoiled++);
    async function openSession() {
      const session = await open();
      return {
        ...session,
        stillHolds: (...args) => spoiled !== 1 && session.stillHolds(...args),
        read: (...args) =>
          spoiled === 1 && spoiled++ ? [new Uint8Array(4)] : session.read(...args),
      };
    }
    const request = { target, defines: { N: ['0', '1'] }, locals: [[1]], repeat: 3 };
    const { trials, best } = await handleTune(request, { emit, openSession });
    expect(trials.map(({ status }) => status)).toEqual(['ok', 'wrong']);
    expect(best.defines).toEqual({ N: '0' });
  });
});
