import type { Trace } from './model.ts';

export type TimedHeader = Pick<Trace, 'processes' | 'threads' | 'buffers' | 'builds' | 'meta'>;

/** Copies of the parts of a trace that hold times outside its columns, with each time changed. */
export function mapHeaderTimes(header: TimedHeader, change: (time: number) => number): TimedHeader {
  function changed<Key extends string, Entry extends Partial<Record<Key, number>>>(
    entry: Entry,
    ...keys: Key[]
  ): Entry {
    const copy = { ...entry };
    for (const key of keys) {
      const time = entry[key];
      if (time !== undefined) Object.assign(copy, { [key]: change(time) });
    }
    return copy;
  }
  const { processes, threads, buffers, builds, meta } = header;
  return {
    processes: processes.map((process) => changed(process, 'start', 'end')),
    threads: threads.map(({ cpu, ...thread }) =>
      cpu ? { ...thread, cpu: { at: cpu.at.map(change), ns: cpu.ns } } : thread,
    ),
    buffers: buffers.map((buffer) => changed(buffer, 'created', 'released')),
    builds: builds.map((build) => changed(build, 'start')),
    meta: {
      ...changed(meta, 'cutShortAtNs', 'programEndNs', 'recordedFromNs', 'recordedUntilNs'),
      ...(meta.part && {
        part: {
          ...meta.part,
          spans: meta.part.spans.map(([start, end]) => [change(start), change(end)]),
        },
      }),
    },
  };
}

export function earliestHeaderTime(header: TimedHeader): number {
  let earliest = Infinity;
  mapHeaderTimes(header, (time) => (earliest = Math.min(earliest, time)));
  return earliest;
}
