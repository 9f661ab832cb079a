/** The OpenCL C 1.2 that a copy's hooks call. Its names all begin with `cs_` or `CS_`. */
import { checkerName, type Hooks } from './hooks.ts';
import {
  COUNTER_SETS,
  EVENT,
  EVENT_WORDS,
  FLAG,
  MARK_BYTES,
  MOST_STRAYS,
  REGION_UNIT,
  REGION_WORDS,
  resultsLayout,
  SETTING,
  settingsLayout,
  STRAY,
  STRAY_WORDS,
  type Sizes,
} from './layout.ts';
import type { Probe, Region } from './model.ts';
import type { Target } from './pointers.ts';

export interface Runtime extends Sizes {
  regions: Region[];
  probes: Probe[];
  hooks: Hooks;
  hasSubGroups: boolean;
}

const each = <Item>(items: Iterable<Item>, write: (item: Item, at: number) => string): string =>
  Array.from(items, write).join('\n');

const countersOf = (probes: Probe[]): number[] => [
  ...new Set(probes.map(({ counter }) => counter)),
];

const barriersOf = (probes: Probe[]): number[] =>
  probes.flatMap(({ kind }, at) => (kind === 'barrier' ? [at] : []));

/** Counting runs in every work-item, so its state must stay in registers. Logging must build quickly. */
const common = ({ regions, probes }: Runtime): string => `
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#define CS_INLINE __attribute__((always_inline))
#define CS_APART __attribute__((noinline))
#define CS_STEP 0x9E3779B9u
typedef struct {
  __global const uint *settings;
  __global uint *results, *log;
  ulong id;
  uint group, item, items, strays;
${each(regions, (_, at) => `  ulong base${at}, size${at}; uint marks${at};`)}
#ifdef CS_COUNT
${each(countersOf(probes), (counter) => `  uint n${counter};`)}
#else
  uint logs, runBits, opening, epoch, lastStore, subGroup, b0;
${each(barriersOf(probes), (probe) => `  uint b${probe};`)}
#endif
} cs_State;
#define CS_STATE __private cs_State *cs
#define CS_REGION(r, variable) cs->base##r = (size_t)&variable, cs->size##r = sizeof(variable)
#define CS_ENTER(loop, key) cs_h##loop = cs_mix((key) + loop), cs_t##loop = ~0u
#define CS_LEAVE_IF_LOST if (cs->strays > 4096) break;
CS_INLINE uint cs_mix(uint x) {
  x = (x ^ x >> 16) * 0x85EBCA6Bu + 1;
  x = (x ^ x >> 13) * 0xC2B2AE35u;
  return x ^ x >> 16;
}`;

function counting(runtime: Runtime): string {
  const { strays, witnesses, counters, set } = resultsLayout(runtime);
  return `
#define CS_HOOK CS_INLINE
#define CS_KEY(loop) 0
#define CS_PASS(probe, key) cs->n##probe++
#define CS_WHEN(probe, when) (cs->n##probe += (when))
#define CS_STORED(note, probe, assignment) assignment
#define CS_BARRIER(probe, type, call) call
#define CS_STRAY(check, region, at) (cs->strays++, cs_stray(cs->results, check, region, at, cs->id))
CS_APART void cs_stray(__global uint *results, uint check, uint region, ulong at, ulong id) {
  __global uint *stray = results + ${strays} + ${STRAY_WORDS} * check;
  if (stray[${STRAY.count}] >= ${MOST_STRAYS} || atomic_inc(stray + ${STRAY.count}) > 0) return;
  stray[${STRAY.region}] = region;
  stray[${STRAY.offset}] = (uint)at, stray[${STRAY.offset + 1}] = (uint)(at >> 32);
  stray[${STRAY.item}] = (uint)id, stray[${STRAY.item + 1}] = (uint)(id >> 32);
}
CS_INLINE void cs_mark(CS_STATE, uint first, ulong at, uint uses) {
  __global uchar *mark = (__global uchar *)cs->log + 2 * (first + at / ${MARK_BYTES});
  if ((uses & 1) && !mark[0]) mark[0] = 1;
  if ((uses & 2) && !mark[1]) mark[1] = 1;
}
CS_APART void cs_add(__global uint *results, uint group, uint counter, uint n) {
  __global uint *sum = results + ${counters} + group % ${COUNTER_SETS} * ${set} + 2 * counter;
  if (n == 0) return;
  if (atomic_add(sum, n) + n < n) atomic_inc(sum + 1);
  if (results[${witnesses} + counter] == 0) results[${witnesses} + counter] = group + 1;
}
CS_INLINE void cs_finish(CS_STATE) {
${each(countersOf(runtime.probes), (counter) => `  cs_add(cs->results, cs->group, ${counter}, cs->n${counter});`)}
}`;
}

/** A key's high bits are spread evenly over the turns, and a probe's threshold picks among them. */
function logging(runtime: Runtime): string {
  const { cursor } = resultsLayout(runtime);
  const { thresholds } = settingsLayout(runtime);
  return `
#define CS_HOOK CS_APART
#define CS_KEY(loop) cs_turn(cs->runBits, cs_h##loop, cs_t##loop)
#define CS_PASS(probe, key) cs_note(cs, probe, key, 0, 0, 0)
#define CS_WHEN(probe, when) ((when) ? probe : 0)
#define CS_STORED(note, probe, assignment) note(cs, probe, assignment)
#define CS_STRAY(check, region, at) cs->strays++
#ifdef CS_TRIAL
#define CS_BARRIER(probe, type, call) (cs->b##probe++, cs->epoch++, (type)0)
#else
#define CS_BARRIER(probe, type, call) (cs->b##probe++, cs->epoch++, call)
#endif
CS_INLINE uint cs_turn(uint runBits, uint base, uint turn) {
  uint inRun = (1u << runBits) - 1;
  return (base + (turn >> runBits) * CS_STEP & ~inRun) | (turn & inRun);
}
CS_APART uint cs_note(CS_STATE, uint probe, uint key, uint region, ulong at, uint isAccess) {
  if (!cs->logs) return ~0u;
  uint threshold = cs->settings[${thresholds} + probe];
  uint flags = threshold && key <= threshold ? ${FLAG.sampled} : 0;
  if (isAccess && cs->opening) cs->opening--, flags |= ${FLAG.opening};
  if (!flags) return ~0u;
  uint place = atomic_inc(cs->results + ${cursor});
  if (place >= cs->settings[${SETTING.capacity}]) return ~0u;
  __global uint *event = cs->log + (size_t)place * ${EVENT_WORDS};
  event[${EVENT.head}] = probe + region * ${REGION_UNIT} + flags;
  event[${EVENT.group}] = cs->group, event[${EVENT.item}] = cs->item + (cs->subGroup << 16);
  event[${EVENT.key}] = key, event[${EVENT.epoch}] = cs->epoch;
  event[${EVENT.low}] = (uint)at, event[${EVENT.high}] = (uint)(at >> 32);
  return place;
}
#define CS_HASH(hash, bytes, count) for (uint b = 0; b < count; b++) hash = (hash ^ (uchar)(bytes)[b]) * 16777619u + 1
CS_APART void cs_value(CS_STATE, uint probe, __private const char *value, uint bytes) {
  if (cs->lastStore == ~0u || probe == 0) return;
  __global uint *event = cs->log + (size_t)cs->lastStore * ${EVENT_WORDS};
  uint hash = 0;
  if (event[${EVENT.head}] % ${REGION_UNIT} != probe) return;
  CS_HASH(hash, value, bytes);
  event[${EVENT.head}] |= ${FLAG.hasValue} | (event[${EVENT.value}] == hash ? ${FLAG.unchanged} : 0);
  event[${EVENT.value}] = hash;
}
${each(
  runtime.hooks.storedTypes,
  ([type, bytes]) => `CS_APART ${type} cs_stored_${type}(CS_STATE, uint probe, ${type} value) {
  cs_value(cs, probe, (__private const char *)&value, ${bytes});
  return value;
}`,
)}
CS_INLINE void cs_finish(CS_STATE) {
${each(barriersOf(runtime.probes), (probe) => `  cs_note(cs, ${probe}, 0, 0, cs->b${probe}, 0);`)}
}`;
}

/** A stray access goes to the scratch room, or to the start of its own memory where that is not global. */
function checker(target: Target): string {
  const { space, regions } = target;
  const inRegion = (region: number): string => `  at = (size_t)p - cs->base${region};
  if (at < cs->size${region} && at + from + bytes <= cs->size${region}) {
#ifdef CS_COUNT
${
  space === 'local'
    ? ''
    : `    for (uint b = 0; b < bytes; b += ${MARK_BYTES}) cs_mark(cs, cs->marks${region}, at + from + b, uses);
    if (bytes > 4) cs_mark(cs, cs->marks${region}, at + from + bytes - 1, uses);`
}
#else
    if (load) cs_note(cs, load, loadKey, ${region}, at, 1);
    if (store && (cs->lastStore = cs_note(cs, store, storeKey, ${region}, at, 1)) != ~0u) {
      uint hash = 0;
      CS_HASH(hash, p + from, bytes);
      cs->log[(size_t)cs->lastStore * ${EVENT_WORDS} + ${EVENT.value}] = hash;
    }
#endif
    return p;
  }
  gap = (long)at < 0 ? -at : at - min(at, cs->size${region});
  if (gap <= least) least = gap, region = ${region}, nearest = at;`;
  return `CS_HOOK __${space} char *${checkerName(target)}(CS_STATE, uint check, uint from, uint bytes, uint uses,
    uint load, uint loadKey, uint store, uint storeKey, __${space} char *p) {
  ulong at, gap, nearest = 0, least = ~0ul;
  uint region = 0;
${each(regions, inRegion)}
  if (uses) CS_STRAY(check, region, nearest + from);
  return ${space === 'global' ? '(__global char *)cs->results' : 'p - (long)nearest'};
}`;
}

function start(runtime: Runtime): string {
  const { local } = resultsLayout(runtime);
  const { picks } = settingsLayout(runtime);
  const linear = (id: (axis: number) => string, size: string): string =>
    `${id(0)} + ${size}(0) * (${id(1)} + (ulong)${size}(1) * ${id(2)})`;
  const region = (_: Region, at: number): string => {
    const first = SETTING.regions + REGION_WORDS * at;
    return `  cs->base${at} = 0, cs->size${at} = upsample(settings[${first + 1}], settings[${first}]), cs->marks${at} = settings[${first + 2}];`;
  };
  return `
CS_INLINE long cs_index(CS_STATE, uint check, long length, long index) {
  if (index >= 0 && index < length) return index;
  CS_STRAY(check, 0, index);
  return 0;
}
CS_INLINE int2 cs_pixel(CS_STATE, uint check, int2 size, int2 at) {
  if (at.x >= 0 && at.y >= 0 && at.x < size.x && at.y < size.y) return at;
  CS_STRAY(check, 0, upsample((uint)at.y, (uint)at.x));
  return (int2)(0, 0);
}
void cs_find_variables(CS_STATE);
CS_INLINE int cs_start(CS_STATE, __global const uint *settings, __global uint *results, __global uint *words) {
  cs->settings = settings, cs->results = results, cs->log = words, cs->strays = 0;
  cs->id = ${linear((axis) => `(get_global_id(${axis}) - get_global_offset(${axis}))`, 'get_global_size')};
  cs->group = ${linear((axis) => `get_group_id(${axis})`, 'get_num_groups')};
  cs->item = ${linear((axis) => `get_local_id(${axis})`, 'get_local_size')};
  cs->items = get_local_size(0) * get_local_size(1) * get_local_size(2);
${each(runtime.regions, region)}
  if (cs->id == 0) {
${each([0, 1, 2], (axis) => `    results[${local + axis}] = get_local_size(${axis});`)}
  }
#ifdef CS_COUNT
${each(countersOf(runtime.probes), (counter) => `  cs->n${counter} = 0;`)}
  return 1;
#else
  cs->logs = settings[${picks} + cs->group / 32] >> cs->group % 32 & 1;
  int opens = cs->group == settings[${SETTING.openers}] || cs->group == settings[${SETTING.openers + 1}];
  cs->opening = opens ? settings[${SETTING.opening}] : 0;
  cs->runBits = settings[${SETTING.runBits}], cs->epoch = 0, cs->lastStore = ~0u, cs->b0 = 0;
${each(barriersOf(runtime.probes), (probe) => `  cs->b${probe} = 0;`)}
  cs->subGroup = ${runtime.hasSubGroups ? 'get_sub_group_id() + 1' : '0'};
  return cs->logs || !settings[${SETTING.skips}];
#endif
}`;
}

export function runtimeFor(runtime: Runtime): string {
  const { hooks } = runtime;
  return `${common(runtime)}
#ifdef CS_TRIAL
#define CS_LEAVE_IN_TRIAL break;
#else
#define CS_LEAVE_IN_TRIAL
#endif
#ifdef CS_COUNT${counting(runtime)}
#else${logging(runtime)}
#endif
${each(hooks.targets.values(), checker)}${start(runtime)}
${each(hooks.helpers, (helper) => helper())}
`;
}
