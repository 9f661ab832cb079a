import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { analyse } from '#core/analysis/analyse.ts';
import { ROUTES } from '#core/protocol/jobs/record.ts';
import { describeEachDriver } from '../../testing/drivers.ts';
import { compile } from './testing/compile.ts';
import {
  commandLines,
  expectNoOverlap,
  hasSvm,
  record,
  statusCounts,
  suiteFolder,
  UNSUPPORTED,
} from './testing/record.ts';

const folder = suiteFolder();
const program = compile('every-enqueue', folder);

const COMMON = [
  'write "in" 64 rHost+64 w0@16+64 pageable',
  'read "buffer 1" 32 r1@2056+32 wHost+32 pageable',
  'write "in" 32 rHost+32 w0@72+16 w0@136+16 pageable',
  'read "in" 32 r0@0+32 wHost+32 pageable',
  'copy "in → buffer 1" 100 r0@4+100 w1@2060+100',
  'copy "in → buffer 1" 32 r0@0+32 w1@40+16 w1@72+16',
  'fill "buffer 1" 256 w1@128+256',
  'migrate "in" 4096 r0@0+4096?',
  'map "buffer 2" 512 r2@0+512 to write',
  'write "in" 128 rHost+128 w0@0+128 pinned',
  'unmap "buffer 2" 512 w2@0+512 to write',
  'kernel "add" r0@0+4096? r1@2048+2048? w1@2048+2048?',
  'kernel "tiny" r0@0+4096? w0@0+4096?',

  'write "image 3" 256 rHost+256 w3@0+256 pageable',
  'read "image 3" 16 r3@104+16 wHost+16 pageable',
  'fill "image 4" 256 w4@0+256',
  'copy "image 3 → image 4" 16 r3@0+16 w4@104+16',
  'copy "image 3 → in" 256 r3@0+256 w0@64+256',
  'copy "in → image 4" 16 r0@0+16 w4@104+16',
  'map "image 3" 256 r3@0+256 to read',
  'unmap "image 3" 256 r3@0+256 to read',

  'user "user event"',
  'marker "marker" after 21',
  'barrier "barrier" after 21 after 22',
  'marker "marker"',
  'barrier "barrier"',
];

const SVM = [
  'fill "SVM 5" 4096 w5@0+4096',
  'write "SVM 5" 64 rHost+64 w5@128+64 pageable',
  'copy "SVM 5 → SVM 6" 32 r5@256+32 w6@0+32',
  'read "SVM 6" 16 r6@0+16 wHost+16 pageable',
  'map "SVM 5" 512 r5@0+512 to write',
  'unmap "SVM 5" 512 w5@0+512 to write',
  'kernel "tiny" r6@1024+3072? w6@1024+3072?',
  'migrate "SVM 5" 4096 r5@0+4096?',
  'other "free SVM" w6@0+4096?',
];

describeEachDriver('recording', ({ device }) => {
  test.each(ROUTES)('every kind of enqueue, by the %s route', async (route) => {
    const { trace, stderr } = await record([program, ...(hasSvm(device) ? ['svm'] : [])], {
      route,
      env: { TEST_PLATFORM: device.platform },
    });
    const expected = [...COMMON, ...(hasSvm(device) ? SVM : [])];
    expect(stderr).toBe('');
    expect(commandLines(trace)).toEqual(expected);
    expect(trace.traits[trace.commands.traits[11]].range).toEqual({
      global: [64, 1],
      local: [8, 1],
      offset: [4, 0],
    });
    expect(statusCounts(trace)).toEqual({ complete: expected.length });
    expect(analyse(trace).hazards).toEqual([]);
    expectNoOverlap(trace);
  });

  test.each(ROUTES)('OpenGL and EGL acquires and releases, by the %s route', async (route) => {
    const layer = compile('graphics-layer', folder, ['-shared', '-fPIC']);
    const env = { TEST_PLATFORM: device.platform, OPENCL_LAYERS: layer };
    const { trace, exitStatus, stderr } = await record([compile('graphics', folder)], {
      route,
      env,
    });
    expect([exitStatus, stderr]).toEqual([0, '']);
    expect(commandLines(trace)).toEqual([
      'other "acquire from OpenGL" w0@0+4096? w1@0+4096?',
      'other "release to OpenGL" r0@0+4096? r1@0+4096? after 0',
      'other "acquire from EGL" w0@0+4096?',
      'other "release to EGL" r0@0+4096?',
    ]);
    expect(statusCounts(trace)).toEqual({ complete: 4 });
  });

  test('a native kernel', async ({ skip }) => {
    const { trace, exitStatus } = await record([program, 'native'], {
      env: { TEST_PLATFORM: device.platform },
    });
    skip(exitStatus === UNSUPPORTED, 'native kernels');
    expect(commandLines(trace).at(-1)).toBe('kernel "native kernel"');
    expect(statusCounts(trace)).toEqual({ complete: COMMON.length + 1 });
  });
});

const OCLGRIND = '/usr/lib/oclgrind/liboclgrind-rt-icd.so';

// PoCL does not implement it.
test.runIf(existsSync(OCLGRIND))('clEnqueueWaitForEvents is a barrier, on Oclgrind', async () => {
  const { trace } = await record([program, 'wait'], { env: { OCL_ICD_VENDORS: OCLGRIND } });
  expect(commandLines(trace)[27]).toBe('barrier "barrier" after 26');
  expect(statusCounts(trace)).toEqual({ complete: 28 });
});
