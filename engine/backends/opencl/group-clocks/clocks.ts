import type { DeviceInfo } from '#core/workload/device/model.ts';

type Device = Pick<DeviceInfo, 'name' | 'platform' | 'type' | 'extensions'>;

export interface Reader {
  /** The body of a function that returns `ulong`. */
  read: string;
  declarations?: string;
}

/** A way to read the time inside a kernel. */
export interface Clock extends Reader {
  name: string;
  /** A faster counter that holds only within one compute unit, and sharpens durations. */
  readFine?: string;
  /** False where each compute unit has a counter of its own. */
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

/**
 * AMD's counter of real time, which the whole device shares. Its cycle counter would be finer, but
 * from gfx1030 on that has 20 bits, and wraps twice a millisecond.
 */
const AMD_REAL_TIME = `
#if defined(__GFX8__) || defined(__GFX9__) || defined(__GFX10__)
    return __builtin_amdgcn_s_memrealtime();
#elif defined(__GFX11__) || defined(__GFX12__)
    ulong clscope_value;
    __asm__ volatile("s_sendmsg_rtn_b64 %0, sendmsg(MSG_RTN_GET_REALTIME)\\n"
#ifdef __GFX11__
                     "s_waitcnt lgkmcnt(0)"
#else
                     "s_wait_kmcnt 0"
#endif
                     : "=s"(clscope_value) :: "memory");
    return clscope_value;
#else
#error "This processor's clock is unknown."
#endif
`;

function amdBits(register: number, first: number, count: number): string {
  return `__builtin_amdgcn_s_getreg(${register | (first << 6) | ((count - 1) << 11)})`;
}

const AMD_REGISTER = { hardwareId: 4, chipletId: 20, hardwareId1: 23 };

/** Chiplet, shader engine, shader array and unit, as one number. RDNA's units are its WGPs. */
const AMD_UNIT = `
#if defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__)
    return ${amdBits(AMD_REGISTER.chipletId, 0, 4)} * 128 + ${amdBits(AMD_REGISTER.hardwareId, 8, 7)};
#elif defined(__gfx908__) || defined(__gfx90a__)
    return ${amdBits(AMD_REGISTER.hardwareId, 8, 8)};
#elif defined(__GFX8__) || defined(__GFX9__)
    return ${amdBits(AMD_REGISTER.hardwareId, 8, 7)};
#elif defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
    return ${amdBits(AMD_REGISTER.hardwareId1, 18, 3)} * 32 + ${amdBits(AMD_REGISTER.hardwareId1, 16, 1)} * 16 + ${amdBits(AMD_REGISTER.hardwareId1, 10, 4)};
#else
#error "This processor's units are unknown."
#endif
`;

/** Intel's compiler knows these, and no header declares them. */
const INTEL_BUILTINS = `ulong __attribute__((overloadable)) intel_get_cycle_counter(void);
uint __attribute__((overloadable)) intel_get_slice_id(void);
uint __attribute__((overloadable)) intel_get_subslice_id(void);
uint __attribute__((overloadable)) intel_get_dual_subslice_id(void);`;

/** Before Xe there are no dual subslices, and that function repeats the slice. */
const INTEL_UNIT =
  'return (intel_get_slice_id() * 8 + intel_get_dual_subslice_id()) * 4 + intel_get_subslice_id();';

export function isPoclCpu(device: Device): boolean {
  return device.type === 'cpu' && /portable computing language|pocl/i.test(device.platform);
}

/** Foreign assembly can abort a compiler instead of failing the build, so only these are offered it. */
function instructionSetOf(device: Device, hostArchitecture: string): string | null {
  if (/nvidia cuda/i.test(device.platform)) return 'ptx';
  const isIntel = /intel/i.test(device.platform);
  if (device.type === 'cpu') return isIntel || isPoclCpu(device) ? hostArchitecture : null;
  if (device.type !== 'gpu') return null;
  if (/amd accelerated/i.test(device.platform)) return 'amdgcn';
  return isIntel ? 'xe' : null;
}

const OWN_CLOCKS: Record<string, Clock | undefined> = {
  ptx: {
    name: 'ptx-timer',
    read: ptxRegister('globaltimer', 64),
    readFine: ptxRegister('clock64', 64),
    deviceWide: true,
  },
  amdgcn: { name: 'amd-real-time', read: AMD_REAL_TIME, deviceWide: true },
  xe: {
    name: 'intel-timestamp',
    read: 'return intel_get_cycle_counter();',
    declarations: INTEL_BUILTINS,
    deviceWide: false,
  },
  x64: { name: 'cycle-counter', read: 'return __builtin_readcyclecounter();', deviceWide: true },
  arm64: { name: 'cycle-counter', read: ARM_COUNTER, deviceWide: true },
};

const STANDARD_CLOCKS: Clock[] = [
  { name: 'kernel-clock', read: 'return clock_read_device();', deviceWide: true },
  { name: 'kernel-clock-group', read: 'return clock_read_work_group();', deviceWide: false },
].map((clock) => ({ ...clock, languageOption: '-cl-std=CL3.0' }));

/**
 * The clocks worth trying, best first: those that give start times, and of those the device's own,
 * which leaves the kernel's language version as it is. `hostArchitecture` is as Node names it.
 */
export function clocksFor(device: Device, hostArchitecture: string): Clock[] {
  const own = OWN_CLOCKS[instructionSetOf(device, hostArchitecture) ?? ''];
  const standard = device.extensions.includes('cl_khr_kernel_clock') ? STANDARD_CLOCKS : [];
  return [...(own ? [own] : []), ...standard].sort(
    (a, b) => Number(b.deviceWide) - Number(a.deviceWide),
  );
}

/** A function that returns the compute unit's number, where there is a way. */
export function unitReaderFor(device: Device, hostArchitecture: string): Reader | null {
  switch (instructionSetOf(device, hostArchitecture)) {
    case 'ptx':
      return { read: ptxRegister('smid', 32) };
    case 'amdgcn':
      return { read: AMD_UNIT };
    case 'xe':
      return { read: INTEL_UNIT, declarations: INTEL_BUILTINS };
    case 'x64':
      return isPoclCpu(device) ? { read: X86_CORE } : null;
    default:
      return null;
  }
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
