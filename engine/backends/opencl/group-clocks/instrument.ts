/** Generates the timed copy of a kernel. Every generated name starts with `clscope_`. */
import type { ArgumentInfo, KernelInfo } from '#core/workload/program/model.ts';
import type { Method } from '#core/studies/work-groups/clocks.ts';
import type { Clock, Reader } from './clocks.ts';
import { findKernel } from '#core/workload/program/find-kernel.ts';
import { HEADER, RECORD } from '../../shared/group-records.ts';

/** What the timed copy can read on a device. Without a clock it counts groups as they start. */
export interface Probe {
  clock: Clock | null;
  unit: Reader | null;
  /** PoCL 5 and 6 crash while compiling a kernel into which assembly has been inlined. */
  outOfLine: boolean;
}

export const WRAPPER_KERNEL = 'clscope_wrapper';
export const CALIBRATION_KERNEL = 'clscope_calibrate';

/** A launch with room for no record still reports its shape, which the driver may have chosen. */
export const ROOM_PARAMETER = 'clscope_room';
const EXTRA_PARAMETERS = `__global ulong* clscope_out, uint ${ROOM_PARAMETER}`;

/** CPU compilers abort on arithmetic with the bare builtin, so every reading is a function. */
function readers({ clock, unit, outOfLine }: Probe): string {
  const type = outOfLine ? '__attribute__((noinline)) ulong' : 'ulong';
  const count = `return atomic_inc((volatile __global uint*)(clscope_out + ${HEADER.counter}));`;
  return `${clock?.declarations ?? ''}
${unit?.declarations ?? ''}
${type} clscope_tick(__global ulong* clscope_out) { ${clock?.read ?? count} }
ulong clscope_fine(void) { ${clock?.readFine ?? 'return 0;'} }
${type} clscope_unit(void) { ${unit?.read ?? 'return 0;'} }`;
}

/**
 * How the two readings come to enclose the work of a whole group. With `barriers`, the first
 * work-item takes both. A CPU runs a group's work-items one after another, so there the first and
 * the last can take one each, `in-turn`.
 */
export type Fence = 'barriers' | 'in-turn';

/** The text that goes before the user's source. */
export function preludeFor(probe: Probe, method: Method, fence: Fence): string {
  const lock = `(volatile __global uint*)(clscope_out + ${HEADER.lock})`;
  const serial = method === 'serial-wrapper';
  const barrier = fence === 'barriers' ? 'barrier(CLK_GLOBAL_MEM_FENCE);' : '';
  const leaver = fence === 'barriers' ? 'clscope_leads' : 'clscope_trails';
  const enter = `if (clscope_leads()) clscope_enter(clscope_out, clscope_room);`;
  const leave = `if (${leaver}()) clscope_leave(clscope_out, clscope_room);`;
  const readsTwice = probe.clock !== null || serial;
  const itemsLeft = [0, 1, 2].map(
    (axis) => `(get_local_size(${axis}) - 1 - get_local_id(${axis}))`,
  );
  return `${readers(probe)}
int clscope_trails(void) { return (${itemsLeft.join(' | ')}) == 0; }
int clscope_leads(void) { return (get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0; }
size_t clscope_group(void) {
  return get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2));
}
void clscope_enter(__global ulong* clscope_out, uint clscope_room) {
  ${serial ? `while (atomic_cmpxchg(${lock}, 0u, 1u) != 0u) {}` : ''}
  if (clscope_group() == 0) {
    ${[0, 1, 2].map((axis) => `clscope_out[${HEADER.local + axis}] = get_local_size(${axis});`).join(' ')}
  }
  if (clscope_group() >= clscope_room) return;
  __global ulong* clscope_record = clscope_out + ${HEADER.words} + ${RECORD.words} * clscope_group();
  clscope_record[${RECORD.unit}] = clscope_unit() + 1;
  clscope_record[${RECORD.start}] = clscope_tick(clscope_out);
  clscope_record[${RECORD.fineStart}] = clscope_fine();
}
void clscope_leave(__global ulong* clscope_out, uint clscope_room) {
  ulong clscope_fine_end = clscope_fine();
  ulong clscope_end = ${probe.clock ? 'clscope_tick(clscope_out)' : '0'};
  if (clscope_group() < clscope_room) {
    __global ulong* clscope_record = clscope_out + ${HEADER.words} + ${RECORD.words} * clscope_group();
    clscope_record[${RECORD.end}] = clscope_end;
    clscope_record[${RECORD.fineEnd}] = clscope_fine_end;
  }
  ${serial ? `atomic_xchg(${lock}, 0u);` : ''}
}
#define CLSCOPE_ENTER ${enter} ${readsTwice ? barrier : ''}
#define CLSCOPE_LEAVE ${readsTwice ? barrier + leave : ';'}
`;
}

/**
 * The text with the clock read inside the kernel's own body, if it has one there.
 * Prototypes gain the extra parameters too, and `#line` keeps `__LINE__` as it was.
 */
export function timedInBody(text: string, kernel: string): { text: string; hasBody: boolean } {
  const { parameterLists, bodies } = findKernel(text, kernel);
  const resume = (at: number) => `\n#line ${text.slice(0, at).split('\n').length}\n`;
  const insert = (at: number, added: string) => ({ from: at, to: at, added });
  const edits = [
    ...parameterLists.map(({ open, close, empty }) =>
      empty
        ? { from: open + 1, to: close, added: EXTRA_PARAMETERS }
        : insert(close, `, ${EXTRA_PARAMETERS}`),
    ),
    ...bodies.flatMap(({ open, close }) => [
      insert(open + 1, ` CLSCOPE_ENTER\n#define return goto clscope_done${resume(open)}`),
      insert(close, `\n#undef return\nclscope_done: CLSCOPE_LEAVE${resume(close)}`),
    ]),
  ].sort((a, b) => a.from - b.from);

  let edited = '';
  let copied = 0;
  for (const { from, to, added } of edits) {
    edited += text.slice(copied, from) + added;
    copied = to;
  }
  return { text: edited + text.slice(copied), hasBody: bodies.length > 0 };
}

function declarationOf({ kind, typeName, addressSpace, access }: ArgumentInfo): string {
  if (kind === 'image') {
    const qualifiers = { read: 'read_only', write: 'write_only', 'read-write': 'read_write' };
    return `__${qualifiers[access]} ${typeName}`;
  }
  return kind === 'buffer' || kind === 'local' ? `__${addressSpace} ${typeName}*` : typeName;
}

/** The text that goes after the user's source: a kernel that calls theirs between two readings. */
export function wrapperFor({ name, args, limits }: KernelInfo): string {
  const names = args.map((_, index) => `clscope_arg${index}`);
  const parameters = args.map((arg, index) => `${declarationOf(arg)} ${names[index]}`);
  const required = limits.requiredWorkGroupSize;
  const sizes = [0, 1, 2].map((axis) => required?.[axis] ?? 1).join(', ');
  return `
__kernel ${required ? `__attribute__((reqd_work_group_size(${sizes})))` : ''}
void ${WRAPPER_KERNEL}(${[...parameters, EXTRA_PARAMETERS].join(', ')}) {
  CLSCOPE_ENTER
  ${name}(${names.join(', ')});
  CLSCOPE_LEAVE
}
`;
}

/**
 * A kernel that spins until `ticks` have passed, or for that many rounds, and stores what passed. A
 * clock that wraps ends it with ULONG_MAX.
 */
export function calibrationSource(probe: Probe): string {
  return `${readers(probe)}
__kernel void ${CALIBRATION_KERNEL}(__global ulong* out, uint ticks) {
  ulong last = clscope_tick(out), passed = 0;
  for (uint i = 0; i < ticks && passed < ticks; i++) {
    ulong now = clscope_tick(out);
    passed = now < last ? ULONG_MAX : passed + (now - last);
    last = now;
  }
  out[0] = passed;
  out[1] = clscope_unit() + clscope_fine();
}
`;
}
