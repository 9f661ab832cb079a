import { expect, test } from 'vitest';
import { analyse } from '#core/analysis/analyse.ts';
import { describeEachDriver } from '../../testing/drivers.ts';
import { compile } from './testing/compile.ts';
import {
  commandLines,
  hasExtension,
  hasSvm,
  record,
  suiteFolder,
  UNSUPPORTED,
} from './testing/record.ts';

const folder = suiteFolder();
const program = compile('memory-uses', folder);

describeEachDriver('what a recording tells of memory', ({ device, testDespite }) => {
  async function run(scenario: string, timeoutSeconds?: number) {
    const recorded = await record([program, scenario], {
      env: { TEST_PLATFORM: device.platform },
      folder,
      timeoutSeconds,
    });
    expect([0, UNSUPPORTED], recorded.stderr).toContain(recorded.exitStatus);
    return recorded;
  }

  test.each([
    ['same-array', ['host memory']],
    ['two-halves', []],
    ['two-buffers-in-one-array', ['host memory']],
    ['without-const', []],
    ['linked', []],
  ])('%s has hazards on %j', async (scenario, names) => {
    const { trace } = await run(scenario);
    expect(trace.commands.count).toBe(2);
    expect(analyse(trace).hazards.map(({ buffer }) => trace.buffers[buffer].name)).toEqual(names);
  });

  testDespite(
    [
      { driver: /Portable/, reason: 'PoCL writes the event before it reads the list' },
      { driver: /Intel/, reason: 'Intel refuses it, as OpenCL allows' },
    ],
    'an event that replaces the one in its wait list keeps the dependency',
    async () => {
      // PoCL 5 and later then hang.
      const isPocl = device.platform.startsWith('Portable');
      const { trace, warning } = await run('one-event-variable', isPocl ? 5 : undefined);
      expect([...trace.commands.waitsFor.values]).toEqual([0]);
      expect(warning('foreign-event')).toBeUndefined();
    },
  );

  test('a binary’s const argument is only read, or its qualifiers are unknown', async () => {
    const { trace } = await run('from-binary');
    const { writes, qualifiersUnknown } = trace.traits[trace.commands.traits[0]];
    expect(writes).toHaveLength(qualifiersUnknown ? 2 : 1);
  });

  test('an image over a buffer keeps its pitch', async ({ skip }) => {
    skip(!hasExtension(device, 'cl_khr_image2d_from_buffer'), 'images over buffers');
    expect(commandLines((await run('pitched-image')).trace)).toEqual([
      'write "buffer 0" 256 rHost+256 w0@1024+256 pageable',
    ]);
  });

  test('unified shared memory', async ({ skip }) => {
    skip(!hasExtension(device, 'cl_intel_unified_shared_memory'), 'unified shared memory');
    const { trace } = await run('unified');
    expect(commandLines(trace)).toEqual([
      'write "USM 0 → USM 1" 4096 r0@0+4096 w1@0+4096 pinned',
      'fill "out" 4096 w2@0+4096',
      'kernel "add" r1@128+3968? r2@0+4096? w2@0+4096?',
      'read "out" 4096 r2@0+4096 wHost+4096 pageable',
    ]);
    expect(trace.warnings).toEqual([]);
  });

  test('a pointer of unknown extent raises a warning', async ({ skip }) => {
    skip(device.type !== 'cpu' || !hasSvm(device), 'kernels that use the host’s own memory');
    const { exitStatus, warning } = await run('plain-pointer');
    skip(exitStatus === UNSUPPORTED, 'kernels that use the host’s own memory');
    expect(warning('unknown-memory')).toContain('not checked');
  });
});
