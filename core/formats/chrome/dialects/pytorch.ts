/** Timelines from PyTorch's profiler, on NVIDIA, AMD and Intel GPUs: a stream is a queue. */
import { countOf } from '../../../base/units.ts';
import type { CommandType, NDRange } from '../../../trace/model.ts';
import { copyKind, type CommandKind, type Dialect, type Imported } from '../imported.ts';
import type { SliceKind, Slices } from '../slices.ts';
import type { Sync } from '../waits.ts';

/** In lower case, since older versions capitalise them. */
const DEVICE_CATEGORIES = new Map<string, CommandType>([
  ['kernel', 'kernel'],
  ['gpu_memcpy', 'copy'],
  ['memcpy', 'copy'],
  ['gpu_memset', 'fill'],
  ['memset', 'fill'],
]);
const API_CATEGORY = /^((cuda|xpu|privateuse1)_)?(runtime|driver)$/i;
const PROGRAM_CATEGORY = /^(cpu_op|operator|user_annotation|python_function)$/i;

const WAITS_FOR_DEVICE = /(Device|Ctx|Thread)Synchronize/;
const WAITS = /Synchronize|^(ur|pi)(QueueFinish|Events?Wait)$/;
/** These wait for the device as a side effect, if it is busy. */
const MAY_WAIT = /^(cuda|hip)Free(Host)?$/;
/** HIP's other launches count groups, as CUDA's do. */
const GRID_IN_WORK_ITEMS = /^hip(Ext|Hcc)ModuleLaunchKernel/;

/** From "Memcpy HtoD (Pinned -> Device)", Intel's "Memcpy M2D (…)" or AMD's "CopyHostToDevice". */
function transferKind(name: string): CommandKind {
  const [, from = '', to = ''] =
    /\b([A-Z])(?:to|2)([A-Z])\b/.exec(name) ?? /Copy([HD])[a-z]+To([HD])/.exec(name) ?? [];
  const kind = copyKind(name, from, to);
  if (name.includes('Pageable')) kind.hostMemory = 'pageable';
  else if (/Pinned|\b(H2D|D2H)\b/.test(name)) kind.hostMemory = 'pinned';
  return kind;
}

/** On AMD the sizes may be on the launch alone, and the kernel's are a copy or else count groups. */
function rangeOf(kernel: SliceKind, launch?: SliceKind): NDRange | undefined {
  const inWorkItems = GRID_IN_WORK_ITEMS.test(launch?.name ?? '');
  const { grid, block } =
    (inWorkItems ? launch?.sizes : undefined) ?? kernel.sizes ?? launch?.sizes ?? {};
  if (!grid || !block) return undefined;
  if (inWorkItems) return { global: grid, local: block };
  return { global: grid.map((groups, axis) => groups * block[axis]), local: block };
}

class Conversion {
  private readonly columns: Slices['table']['columns'];
  /** The API calls with each correlation id: one for each process in a merged file. */
  private readonly callsByLink = new Map<number, number[]>();
  /** By process and stream. A stream that ran nothing has a number below 0. */
  private readonly streams = new Map<string, number>();
  /** By process and the device's pid. */
  private readonly queuesOfDevice = new Map<string, Set<number>>();
  private readonly hostPids = new Set<string>();

  constructor(
    private readonly slices: Slices,
    private readonly into: Imported,
  ) {
    this.columns = slices.table.columns;
    const { kind, link, start } = this.columns;
    const isApi = slices.kinds.map(({ category }) => API_CATEGORY.test(category));
    for (let slice = 0; slice < slices.table.count; slice++) {
      if (!isApi[kind[slice]] || Number.isNaN(link[slice])) continue;
      const pid = this.pidOf(slice);
      this.hostPids.add(pid);
      const calls = this.callsByLink.get(link[slice]) ?? [];
      // A runtime's call and the driver's call inside it share an id.
      const twin = calls.findIndex((call) => this.pidOf(call) === pid);
      if (twin < 0) this.callsByLink.set(link[slice], [...calls, slice]);
      else if (start[slice] < start[calls[twin]]) calls[twin] = slice;
    }
  }

  addCommands(): void {
    const { slices, into } = this;
    const { kind, track, bytes } = this.columns;
    const types = slices.kinds.map(({ category }) => DEVICE_CATEGORIES.get(category.toLowerCase()));
    const onAmd = slices.kinds.some(({ name }) => /^hip[A-Z]/.test(name));
    const kinds = new Map<string, CommandKind>();
    const [onlyPid] = this.hostPids.size === 1 ? this.hostPids : [];
    const calls: (number | undefined)[] = [];
    const launcherOfTrack = new Map<number, string>();
    for (let slice = 0; slice < slices.table.count; slice++) {
      const call = (calls[slice] = types[kind[slice]] && this.callOf(slice));
      if (call !== undefined) launcherOfTrack.set(track[slice], this.pidOf(call));
    }
    for (const [slice, call] of calls.entries()) {
      const type = types[kind[slice]];
      if (!type) continue;
      const own = slices.kinds[kind[slice]];
      const launch = call === undefined ? undefined : slices.kinds[kind[call]];
      const key = `${kind[slice]} ${call === undefined ? '' : kind[call]}`;
      // On AMD only the launch tells what a grid counts.
      const hasRange = type === 'kernel' && (launch !== undefined || !onAmd);
      const command =
        kinds.get(key) ??
        (type === 'copy'
          ? transferKind(own.name)
          : { type, name: own.name, range: hasRange ? rangeOf(own, launch) : undefined });
      kinds.set(key, command);
      // On AMD a copy's size may be on its call alone.
      if (type !== 'kernel' && call !== undefined && Number.isNaN(bytes[slice]))
        bytes[slice] = bytes[call];
      const hostPid =
        call === undefined ? (launcherOfTrack.get(track[slice]) ?? onlyPid) : this.pidOf(call);
      into.commands.push({ slice, kind: command, queue: this.queueOf(slice, hostPid), call });
    }
  }

  /** After the commands, whose queues it refers to. */
  addCalls(): void {
    const { slices, into } = this;
    const { kind } = this.columns;
    const syncs = this.recordedSyncs();
    const roles = slices.kinds.map(({ name, category }) => {
      const isApi = API_CATEGORY.test(category);
      return {
        isCall: isApi || PROGRAM_CATEGORY.test(category),
        isUsed: DEVICE_CATEGORIES.has(category.toLowerCase()) || category === 'cuda_sync',
        waits: isApi && WAITS.test(name),
        ordersStreams: isApi && name.includes('StreamWaitEvent'),
        sync: !isApi
          ? undefined
          : WAITS_FOR_DEVICE.test(name)
            ? ({ kind: 'device' } as const)
            : WAITS.test(name) || MAY_WAIT.test(name)
              ? ({ kind: 'unstated' } as const)
              : undefined,
      };
    });
    let [leftOut, unplaced] = [0, 0];
    for (let slice = 0; slice < slices.table.count; slice++) {
      const { isCall, isUsed, waits, ordersStreams, sync } = roles[kind[slice]];
      if (!isCall && !isUsed) leftOut++;
      if (!isCall) continue;
      if (ordersStreams && !syncs.has(slice)) unplaced++;
      const { name } = slices.kinds[kind[slice]];
      into.calls.push({
        slice,
        name,
        kind: waits ? 'wait' : 'other',
        sync: syncs.get(slice) ?? sync,
      });
    }
    into.warn('import-limits', 'PyTorch’s traces name no buffers, so hazards are unknown.');
    if (unplaced > 0)
      into.warn(
        'stream-waits-unknown',
        `The file does not name the streams of ${countOf(unplaced, 'wait')} between streams, so the critical path may miss a dependency.${slices.syncs.size > 0 ? '' : ' On CUDA, profile with enable_cuda_sync_events to record them.'}`,
      );
    if (leftOut > 0)
      into.warn(
        'import-annotations',
        `Slices that are neither GPU work nor host calls, such as the profiler’s own, were left out: ${leftOut}.`,
      );
  }

  /** What the `cuda_sync` records say, by the slice of the call that each belongs to. */
  private recordedSyncs(): Map<number, Sync> {
    const { slices } = this;
    const syncs = new Map<number, Sync>();
    for (const [slice, { stream, sourceStream, sourceLink }] of slices.syncs) {
      const call = this.callOf(slice);
      if (call === undefined) continue;
      const pid = this.pidOf(call);
      const callName = slices.kinds[this.columns.kind[call]].name;
      const { name } = slices.kinds[this.columns.kind[slice]];
      const event = this.callsByLink.get(sourceLink)?.find((other) => this.pidOf(other) === pid);
      if (name === 'Context Sync') {
        const queues = this.queuesOfDevice.get(`${pid} ${this.pidOf(slice)}`) ?? new Set();
        syncs.set(call, { kind: 'device', queues });
      } else if (name === 'Stream Sync') {
        if (stream >= 0) syncs.set(call, { kind: 'queue', queue: this.stream(pid, stream) });
      } else if (event !== undefined && sourceStream >= 0) {
        syncs.set(event, { kind: 'record', queue: this.stream(pid, sourceStream), event });
        if (name === 'Stream Wait Event')
          syncs.set(call, { kind: 'queue-waits', queue: this.stream(pid, stream), event });
        // A query of an event leaves the same record as a wait for it.
        else if (WAITS.test(callName)) syncs.set(call, { kind: 'event', event });
      }
    }
    return syncs;
  }

  private pidOf(slice: number): string {
    return this.slices.tracks[this.columns.track[slice]].pid;
  }

  /** Each process counts its own ids, and a merged file keeps each one's events together. */
  private callOf(slice: number): number | undefined {
    const { link, start } = this.columns;
    const isLate = (call: number): number => Number(start[call] > start[slice]);
    return this.callsByLink
      .get(link[slice])
      ?.reduce((a, b) =>
        (isLate(a) - isLate(b) || Math.abs(a - slice) - Math.abs(b - slice)) > 0 ? b : a,
      );
  }

  private stream(hostPid: string, stream: number): number {
    const key = `${hostPid} ${stream}`;
    const queue = this.streams.get(key) ?? -1 - this.streams.size;
    this.streams.set(key, queue);
    return queue;
  }

  /** On the device's side, a pid is a GPU's index and a tid is a stream. */
  private queueOf(slice: number, hostPid: string | undefined): number {
    const { slices, into } = this;
    const { pid, tid } = slices.tracks[this.columns.track[slice]];
    return into.queue(`${hostPid} ${pid} ${tid}`, (id) => {
      const stream = tid.replace(/^stream\s*/, '');
      const queues = this.queuesOfDevice.get(`${hostPid} ${pid}`) ?? new Set();
      this.queuesOfDevice.set(`${hostPid} ${pid}`, queues.add(id));
      this.streams.set(`${hostPid} ${stream}`, id);
      return {
        device: into.device(pid, () => ({
          name: slices.deviceNames.get(pid) ?? slices.processLabels.get(pid) ?? `GPU ${pid}`,
          type: 'gpu',
        })),
        outOfOrder: false,
        process: hostPid === undefined ? undefined : into.process(hostPid),
        name: `stream ${stream}`,
      };
    });
  }
}

export const pytorch: Dialect = {
  recognises: ({ kinds }) =>
    kinds.some(
      ({ category, sizes }) =>
        ['cuda_runtime', 'xpu_runtime', 'cpu_op', 'gpu_memcpy', 'gpu_memset'].includes(category) ||
        sizes,
    ),

  convert(slices, into) {
    const conversion = new Conversion(slices, into);
    conversion.addCommands();
    conversion.addCalls();
  },
};
