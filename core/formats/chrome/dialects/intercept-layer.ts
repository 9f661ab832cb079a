/** Traces of Intel's Intercept Layer for OpenCL (`cliloader`). */
import type { CommandType, HostCallKind } from '../../../trace/model.ts';
import { copyKind, type CommandKind, type Dialect, type Imported } from '../imported.ts';
import { trackKey, type Slices, type Track } from '../slices.ts';

const STAGE = / \((Queued|Submitted|Execution)\)$/;
/** "IOQ 0x5581.0.1 NAME (CL_DEVICE_TYPE_GPU) (F:0 I:0)": the address is followed by the device's place. */
const QUEUE_NAME =
  /^(IOQ|OOQ) [^\s.]+(\S*) (.*?)(?: \((CL_DEVICE_TYPE_[^)]*)\))?(?: \(F:\d+ I:\d+\))?$/;
const DEVICE_TYPES = ['gpu', 'cpu', 'accelerator'] as const;

/** The first that matches the rest of a clEnqueue function's name. */
const TYPES: [RegExp, CommandType][] = [
  [/Unmap/, 'unmap'],
  [/Map/, 'map'],
  [/^Write/, 'write'],
  [/^Read/, 'read'],
  [/Copy|Memcpy/, 'copy'],
  [/Fill|Memset/, 'fill'],
  [/Migrate/, 'migrate'],
  [/Marker/, 'marker'],
  [/Barrier|WaitForEvents/, 'barrier'],
  [/Kernel|Task/, 'kernel'],
];

function sizesIn(text: string, label: string): number[] | undefined {
  const sizes = new RegExp(` ${label}\\[ (\\d[\\d x,]*) \\]`).exec(text)?.[1];
  return sizes?.match(/\d+/g)?.slice(0, 3).map(Number);
}

/** From "clEnqueueReadBuffer( 4096 bytes )" or "scale SIMD8 GWS[ 4096 ] LWS[ 64 ]". */
function commandKind(text: string): CommandKind {
  const name = /^[^\s(]*/.exec(text)?.[0] || text;
  const call = /^clEnqueue(\w+)$/.exec(name)?.[1];
  if (!call) {
    const global = sizesIn(text, 'GWS');
    return {
      type: 'kernel',
      name,
      range: global && { global, local: sizesIn(text, 'LWS'), offset: sizesIn(text, 'GWO') },
    };
  }
  const bytes = /(\d{1,15}) bytes/.exec(text)?.[1];
  const type = TYPES.find(([pattern]) => pattern.test(call))?.[1] ?? 'other';
  const [, from = '', to = ''] = /\( ([DHMS])to([DHMS])\b/.exec(text) ?? [];
  const kind: CommandKind = type === 'copy' ? copyKind(name, from, to) : { type, name };
  // H is memory that the driver allocated for the host, and M is the program's own.
  if (from && kind.type !== 'copy')
    kind.hostMemory = `${from}${to}`.includes('H') ? 'pinned' : 'pageable';
  return { ...kind, bytes: bytes === undefined ? undefined : Number(bytes) };
}

/** The brackets after a launch hold the kernel's name, and after other enqueues their settings. */
function callKind(name: string): HostCallKind {
  if (/^clEnqueue(?!\w*(Kernel|Task))\w+\((.*;)? ?blocking ?[;)]/.test(name))
    return 'blocking-enqueue';
  if (/^cl(Finish|WaitForEvents)/.test(name)) return 'wait';
  return /^cl(Build|Compile|Link)Program/.test(name) ? 'build' : 'other';
}

/** Slices by the id that joins a host call to its command. Each process counts on its own. */
class SlicesByLink {
  private readonly byPid = new Map<string, Map<number, number>>();

  set(pid: string, link: number, slice: number): void {
    if (Number.isNaN(link)) return;
    const slices = this.byPid.get(pid) ?? new Map<number, number>();
    this.byPid.set(pid, slices.set(link, slice));
  }

  get(pid: string, link: number): number | undefined {
    return this.byPid.get(pid)?.get(link);
  }
}

/** A queue's tid is QUEUE.1, or COUNTER.QUEUE in stages, or the command's name with `-ckt`. */
function queueOf(slices: Slices, into: Imported, { pid, tid }: Track, staged: boolean): number {
  const number = /^(\d+)\.(\d+)$/.exec(tid)?.[staged ? 2 : 1];
  return into.queue(`${pid} ${number}`, () => {
    const [, order, place, name = 'OpenCL device', type = ''] =
      QUEUE_NAME.exec(slices.threadNames.get(trackKey({ pid, tid: `${number}.1` })) ?? '') ?? [];
    if (number === undefined)
      into.warn(
        'queues-unknown',
        'The file has a track for each kernel and does not name queues, so all commands are shown on one.',
      );
    return {
      device: into.device(`${place} ${name}`, () => ({
        name,
        type: DEVICE_TYPES.find((known) => type.includes(known.toUpperCase())),
      })),
      outOfOrder: order !== 'IOQ',
      ...(!order && { orderUnknown: true }),
      process: into.process(pid),
      name: number === undefined ? 'all queues' : `queue ${number}`,
    };
  });
}

export const interceptLayer: Dialect = {
  recognises: ({ metadataNames, kinds }) =>
    metadataNames.has('clintercept_start_time') ||
    kinds.some(({ name }) => name.startsWith('clEnqueue')),

  convert(slices, into) {
    const { kind, track, start, end, link } = slices.table.columns;
    const kinds = slices.kinds.map(({ name }) => ({
      stage: STAGE.exec(name)?.[1],
      command: commandKind(name.replace(STAGE, '')),
      call: { name, kind: callKind(name) },
    }));
    const onHost = slices.tracks.map(({ tid }) => /^\d+$/.test(tid));
    const earlier = {
      call: new SlicesByLink(),
      Queued: new SlicesByLink(),
      Submitted: new SlicesByLink(),
    };
    const executions: number[] = [];
    for (let slice = 0; slice < slices.table.count; slice++) {
      const { stage, call } = kinds[kind[slice]];
      const { pid } = slices.tracks[track[slice]];
      if (stage === 'Queued' || stage === 'Submitted') earlier[stage].set(pid, link[slice], slice);
      else if (stage || !onHost[track[slice]]) executions.push(slice);
      else {
        into.calls.push({
          slice,
          ...call,
          sync: call.kind === 'wait' ? { kind: 'unstated' } : undefined,
        });
        earlier.call.set(pid, link[slice], slice);
      }
    }

    const startOf = (slice: number | undefined): number | undefined =>
      slice === undefined ? undefined : start[slice];
    for (const slice of executions) {
      const { stage, command } = kinds[kind[slice]];
      const place = slices.tracks[track[slice]];
      into.commands.push({
        slice,
        kind: command,
        queue: queueOf(slices, into, place, stage !== undefined),
        queued: startOf(earlier.Queued.get(place.pid, link[slice])),
        submit: startOf(earlier.Submitted.get(place.pid, link[slice])),
        call: earlier.call.get(place.pid, link[slice]),
      });
    }

    into.warn(
      'import-limits',
      'The Intercept Layer records no wait lists and no buffers, so dependencies and hazards are unknown. It aligns each command to the host on its own, so small overlaps on an in-order queue are not real.',
    );
    if (executions.length > 0 && executions.every((slice) => end[slice] - start[slice] === 1)) {
      into.untimed = true;
      into.warn(
        'false-timestamps',
        'Every command in the file lasts 1 ns: the driver gave false timestamps, and they were dropped.',
      );
    }
  },
};
