/** Where a timed copy of a kernel reads the clock. */
export type Method = 'in-body' | 'wrapper' | 'serial-wrapper';

/** The `clock` of groups that were only counted as they started. */
export const ORDER_ONLY = 'order';

const CLOCK_TITLES: Record<string, string> = {
  'kernel-clock': 'the device clock of cl_khr_kernel_clock',
  'kernel-clock-group': 'the work-group clock of cl_khr_kernel_clock',
  'ptx-timer': 'PTX %globaltimer and %clock64',
  'amd-real-time': 'AMD’s real-time counter',
  'intel-timestamp': 'the timestamp register of each execution unit',
  'cycle-counter': 'the CPU’s cycle counter',
};

export function titleOfClock(name: string): string {
  return Object.hasOwn(CLOCK_TITLES, name) ? CLOCK_TITLES[name] : name;
}
