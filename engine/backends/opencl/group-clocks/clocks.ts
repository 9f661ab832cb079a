import type { DeviceInfo } from '#core/workload/device/model.ts';

type Device = Pick<DeviceInfo, 'name' | 'platform' | 'type' | 'extensions'>;

/** A way to read the time inside a kernel. Each source is the body of a function returning `ulong`. */
export interface Clock {
  name: string;
  read: string;
  /** A faster counter that holds only within one compute unit, and sharpens durations. */
  readFine?: string;
  deviceWide: boolean;
  /** Needed by the clock, unless the user's options choose a language version. */
  languageOption?: string;
}

function ptxRegister(register: string, bits: 32 | 64): string {
  const [type, constraint] = bits === 64 ? ['ulong', 'l'] : ['uint', 'r'];
  return `${type} clscope_value;
    __asm__ volatile("mov.u${bits} %0, %%${register};" : "=${constraint}"(clscope_value) :: "memory");
    return clscope_value;`;
}

/** Linux keeps the core's number in the low 12 bits of what `rdtscp` puts in ECX. */
const X86_CORE = `uint clscope_low, clscope_high, clscope_core;
    __asm__ volatile("rdtscp" : "=a"(clscope_low), "=d"(clscope_high), "=c"(clscope_core));
    return clscope_core & 0xfff;`;

/** On ARM the compiler's cycle counter is privileged, and reading it kills the process. */
const ARM_COUNTER = `ulong clscope_value;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(clscope_value) :: "memory");
    return clscope_value;`;

export function isPoclCpu(device: Device): boolean {
  return device.type === 'cpu' && /portable computing language|pocl/i.test(device.platform);
}

/** Foreign assembly can abort a compiler instead of failing the build, so only these are offered it. */
function instructionSetOf(device: Device, hostArchitecture: string): string | null {
  if (/nvidia cuda/i.test(device.platform)) return 'ptx';
  const isIntelCpu = device.type === 'cpu' && /intel/i.test(device.platform);
  return isPoclCpu(device) || isIntelCpu ? hostArchitecture : null;
}

/** The clocks worth trying, best first. `hostArchitecture` is as Node names it. */
export function clocksFor(device: Device, hostArchitecture: string): Clock[] {
  const clocks: Clock[] = [];
  const standard = device.extensions.includes('cl_khr_kernel_clock');
  const languageOption = '-cl-std=CL3.0';
  if (standard) {
    const read = 'return clock_read_device();';
    clocks.push({ name: 'kernel-clock', read, deviceWide: true, languageOption });
  }
  const instructionSet = instructionSetOf(device, hostArchitecture);
  if (instructionSet === 'ptx') {
    const [read, readFine] = [ptxRegister('globaltimer', 64), ptxRegister('clock64', 64)];
    clocks.push({ name: 'ptx-timer', read, readFine, deviceWide: true });
  } else if (instructionSet === 'x64' || instructionSet === 'arm64') {
    const read = instructionSet === 'x64' ? 'return __builtin_readcyclecounter();' : ARM_COUNTER;
    clocks.push({ name: 'cycle-counter', read, deviceWide: true });
  }
  if (standard) {
    const read = 'return clock_read_work_group();';
    clocks.push({ name: 'kernel-clock-group', read, deviceWide: false, languageOption });
  }
  return clocks;
}

/** The body of a function that returns the compute unit's number, where there is a way. */
export function unitReaderFor(device: Device, hostArchitecture: string): string | null {
  const instructionSet = instructionSetOf(device, hostArchitecture);
  if (instructionSet === 'ptx') return ptxRegister('smid', 32);
  return instructionSet === 'x64' && isPoclCpu(device) ? X86_CORE : null;
}

export function bestClockOf(device: Device): DeviceInfo['groupClock'] {
  const clock = clocksFor(device, process.arch).at(0);
  return clock
    ? { name: clock.name, hasUnits: unitReaderFor(device, process.arch) !== null }
    : null;
}

export function optionsWithClock(options: string, clock: Clock | null): string {
  const language = options.includes('-cl-std') ? undefined : clock?.languageOption;
  // The user's -Werror is not meant for generated code.
  return [options, language, '-w'].filter(Boolean).join(' ');
}
