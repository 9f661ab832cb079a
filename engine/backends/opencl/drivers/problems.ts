import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { DriverProblem } from '#core/workload/device/model.ts';
import { toFailure } from '#core/base/errors.ts';
import { addon } from '../../shared/addon.ts';
import { vendorsLocation } from './installed.ts';
import { folderOfLoader } from './loader.ts';
import type { DriverReport, PlatformReport } from './probe.ts';

const NVIDIA_LIBRARY = 'libnvidia-opencl.so.1';
const LIBRARY_FOLDERS = [
  '/usr/lib/x86_64-linux-gnu',
  '/usr/lib/aarch64-linux-gnu',
  '/usr/lib64',
  '/usr/lib',
  '/usr/local/nvidia/lib64',
];

function installAdvice(packageName: string): string {
  return process.platform === 'linux'
    ? `On Debian or Ubuntu: sudo apt install ${packageName}`
    : 'Install the graphics driver from your GPU’s vendor, which brings OpenCL with it.';
}

export function loaderProblem(): DriverProblem | null {
  const native = addon();
  try {
    native.tryLibrary();
    return null;
  } catch (error) {
    return {
      code: 'no-loader',
      message: `The OpenCL loader cannot be opened (${toFailure(error).message}).`,
      fix: installAdvice('ocl-icd-libopencl1 pocl-opencl-icd'),
    };
  }
}

function platformProblems({ name, devices }: PlatformReport): DriverProblem[] {
  if (devices.length > 0) {
    return devices
      .filter(({ failure }) => failure)
      .map(({ info, failure }) => ({
        code: 'device-unusable',
        message: `${info.name} is listed, but could not run a test command: ${failure}.`,
        fix: 'Check that no other program holds it, and that you may use it (on Linux: the render and video groups).',
      }));
  }
  if (/rusticl/i.test(name) && !process.env.RUSTICL_ENABLE) {
    return [
      {
        code: 'rusticl-disabled',
        message: 'Rusticl is installed, but lists no device while RUSTICL_ENABLE is unset.',
        fix: 'Set RUSTICL_ENABLE to your GPU’s Mesa driver (radeonsi, iris, nouveau), or for the CPU: export RUSTICL_ENABLE=llvmpipe',
      },
    ];
  }
  return [
    {
      code: 'no-devices',
      message: `${name} is installed, but finds no device of its own.`,
      fix: 'That is harmless unless this machine has hardware that it should drive.',
    },
  ];
}

function driverProblems(report: DriverReport): DriverProblem[] {
  const driver = `The driver ${report.library ?? ''} from ${report.source}`.replace('  ', ' ');
  if (report.outcome !== 'listed') {
    const fix =
      report.library && /GLIBCXX|CXXABI/.test(report.reason)
        ? `It needs a newer C++ library than the one that Node loads. If it brings its own: export LD_PRELOAD=${dirname(report.library)}/libstdc++.so.6`
        : `Update or reinstall it, or take it out of ${report.source}. The other drivers are not affected.`;
    const what = { failed: 'cannot be loaded', crashed: 'crashes', hung: 'hangs' }[report.outcome];
    return [
      { code: `driver-${report.outcome}`, message: `${driver} ${what}: ${report.reason}.`, fix },
    ];
  }
  if (report.platforms.length > 0) return report.platforms.flatMap(platformProblems);
  return [
    {
      code: 'no-platform',
      message: `${driver} loads, but offers no platform.`,
      fix: 'Check that its hardware is present, and that its kernel module is loaded and of the same version.',
    },
  ];
}

function unregisteredNvidia(reports: DriverReport[]): DriverProblem[] {
  const folders = [...(process.env.LD_LIBRARY_PATH ?? '').split(':'), ...LIBRARY_FOLDERS];
  const library = folders.map((folder) => `${folder}/${NVIDIA_LIBRARY}`).find(existsSync);
  if (!library || reports.some((report) => report.library?.includes('nvidia'))) return [];
  const location = vendorsLocation();
  const folder = /\.(icd|so[.\d]*)$/.test(location) ? folderOfLoader().path : location;
  return [
    {
      code: 'nvidia-unregistered',
      message: `NVIDIA’s driver is installed at ${library}, but no .icd file in ${location} names it.`,
      fix: `sudo mkdir -p ${folder} && echo ${library} | sudo tee ${folder}/nvidia.icd`,
    },
  ];
}

export function problemsOf(reports: DriverReport[]): DriverProblem[] {
  const problems = [...unregisteredNvidia(reports), ...reports.flatMap(driverProblems)];
  if (reports.length > 0) return problems;
  const noDriver = {
    code: 'no-driver',
    message: `No OpenCL driver is registered in ${vendorsLocation()}.`,
    fix: `Install your GPU’s driver, or PoCL, which runs on any CPU. ${installAdvice('pocl-opencl-icd')}`,
  };
  return [...problems, noDriver];
}
