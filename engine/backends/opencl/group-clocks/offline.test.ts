/** No AMD or Intel GPU is at hand, so their clocks are checked in the assembly that they give. */
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../../cli/testing/run-cli.ts';
import { hasProgram } from '../../../../scripts/setup/shell.js';
import { clocksFor, unitReaderFor } from './clocks.ts';
import { calibrationSource, preludeFor, timedInBody } from './instrument.ts';

const KERNEL = `kernel void scale(global float* a, int n) {
  if (get_global_id(0) >= n) return;
  a[get_global_id(0)] *= 2;
}`;

/** The timed copy and the calibration, as a GPU of that platform would be given them. */
function sourcesFor(platform: string): string[] {
  const device = { name: '', platform, type: 'gpu', extensions: [] };
  const [clock] = clocksFor(device, 'x64');
  const probe = { clock, unit: unitReaderFor(device, 'x64'), outOfLine: false };
  const copy = preludeFor(probe, 'in-body', 'barriers') + timedInBody(KERNEL, 'scale').text;
  return [copy, calibrationSource(probe)];
}

const clang = hasProgram('clang-19') ? 'clang-19' : 'clang-15';

/** The kernel's own code, into which the readings are inlined. */
function amdAssembly(source: string, processor: string): string {
  const options = `-x cl -target amdgcn-amd-amdhsa -mcpu=${processor} -nogpulib -O2 -w -S -o - -`;
  const assembly = execFileSync(clang, options.split(' '), { input: source, stdio: 'pipe' });
  return /^(scale|clscope_calibrate):[^]*?s_endpgm[^]*?\.Lfunc_end/m.exec(String(assembly))![0];
}

const [REAL_TIME, MESSAGE] = [/s_memrealtime/g, /MSG_RTN_GET_REALTIME/g];
const RDNA_UNIT = ['HW_ID1, 18, 3', 'HW_ID1, 16, 1', 'HW_ID1, 10, 4'];

test.for([
  ['gfx803', REAL_TIME, ['HW_ID, 8, 7']],
  ['gfx906', REAL_TIME, ['HW_ID, 8, 7']],
  ['gfx90a', REAL_TIME, ['HW_ID, 8, 8']],
  ['gfx940', REAL_TIME, ['HW_ID, 8, 7', 'XCC_ID, 0, 4']],
  ['gfx1030', REAL_TIME, RDNA_UNIT],
  ['gfx1100', MESSAGE, RDNA_UNIT],
  ['gfx1200', MESSAGE, RDNA_UNIT],
])('AMD’s %s reads real time twice, and its unit', ([processor, reading, fields], { skip }) => {
  skip(processor === 'gfx1200' && clang === 'clang-15', 'clang 19');
  for (const source of sourcesFor('AMD Accelerated Parallel Processing')) {
    const assembly = amdAssembly(source, processor);
    expect(assembly.match(reading)?.length).toBeGreaterThanOrEqual(2);
    for (const field of fields) expect(assembly).toContain(`hwreg(HW_REG_${field})`);
    expect(assembly).not.toContain('SHADER_CYCLES');
  }
});

test('an AMD processor without that clock fails to build, and so gives way', () => {
  const [copy] = sourcesFor('AMD Accelerated Parallel Processing');
  expect(() => amdAssembly(copy, 'gfx700')).toThrow('clock is unknown');
});

function intelAssembly(source: string, device: string): string {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'k.cl'), source);
  execFileSync('ocloc', ['-q', '-file', 'k.cl', '-device', device], {
    cwd,
    env: { ...process.env, IGC_ShaderDumpEnable: '1', IGC_DumpToCustomDir: cwd },
  });
  const dump = readdirSync(cwd).find((name) => name.endsWith('.asm'))!;
  return readFileSync(join(cwd, dump), 'utf8').replace(/\/\/.*/g, '');
}

// Intel's compiler accepts any made-up built-in, so a build that succeeds proves nothing.
// The masks are those of the slice, the dual subslice and the subslice in the state register.
test.for([
  ['skl', '0xC000', '0x3000'],
  ['tgllp', '0x7000', '0xE00', '0x100'],
  ['dg2', '0x3800', '0x600', '0x100'],
  ['pvc', '0x7000', '0xE00', '0x100'],
])(
  'Intel’s %s reads its timestamp register twice, and its unit',
  ([device, ...masks], { skip }) => {
    skip(!hasProgram('ocloc'), 'ocloc, which Debian 13 lacks');
    for (const source of sourcesFor('Intel(R) OpenCL Graphics')) {
      const assembly = intelAssembly(source, device);
      expect(assembly.match(/\btm0\.0\b/g)?.length).toBeGreaterThanOrEqual(2);
      for (const mask of masks) expect(assembly).toMatch(new RegExp(`sr0\\.0.* ${mask}:`));
    }
  },
);
