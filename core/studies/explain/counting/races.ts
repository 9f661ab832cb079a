/** Two work-items that touch the same bytes, one of them writing, with nothing to order them. */
import { formatCount } from '../../../base/units.ts';
import { FLAG } from '../copy/layout.ts';
import { isAccess, type AccessProbe } from '../copy/model.ts';
import type { Problem } from '../model.ts';
import type { Evidence } from './estimate.ts';
import { groupedBy } from './log.ts';
import { nameItem, nameLine } from './problems.ts';

const MOST_RACES = 20;
/** Of those who write one place, a few are enough to find a rival for any other access. */
const KEPT_WRITERS = 4;
const VERBS = { load: 'reads', store: 'writes', atomic: 'updates' };

class RaceFinder {
  readonly problems = new Map<string, Problem>();
  private readonly reported = new Set<number>();

  constructor(private readonly evidence: Evidence) {}

  /** The events are of one address space, and no barrier lies between them. */
  search(events: number[], ownerOf: (event: number) => number): void {
    const writing = events.filter((event) => this.probeOf(event).kind !== 'load');
    if (writing.length === 0) return;
    const unit = this.unitOf(events);
    const writers = new Map<number, number[]>();
    for (const event of writing) {
      this.forEachCell(event, unit, (cell) => {
        const kept = writers.get(cell);
        if (!kept) writers.set(cell, [event]);
        else if (
          kept.length < KEPT_WRITERS &&
          kept.filter((each) => ownerOf(each) === ownerOf(event)).length < 2
        )
          kept.push(event);
      });
    }
    for (const event of events) {
      this.forEachCell(event, unit, (cell) => {
        const kept = writers.get(cell);
        const rival = kept?.find(
          (each) => ownerOf(each) !== ownerOf(event) && this.harms(each, event),
        );
        if (rival !== undefined) this.report(rival, event, cell * unit);
      });
    }
  }

  private probeOf(event: number): AccessProbe {
    return this.evidence.copy.probes[this.evidence.log.probe(event)] as AccessProbe;
  }

  private addressOf(event: number): number {
    const { log, placements } = this.evidence;
    return placements[log.region(event)].start + log.offset(event);
  }

  /** The largest piece that no access divides. */
  private unitOf(events: number[]): number {
    let bits = 16;
    for (const event of events)
      for (const { from, bytes } of this.probeOf(event).spans)
        bits |= (this.addressOf(event) + from) | bytes;
    return bits & -bits;
  }

  private forEachCell(event: number, unit: number, visit: (cell: number) => void): void {
    const address = this.addressOf(event);
    for (const { from, bytes } of this.probeOf(event).spans)
      for (let at = from; at < from + bytes; at += unit) visit((address + at) / unit);
  }

  private harms(write: number, other: number): boolean {
    const { log } = this.evidence;
    const [{ kind, space }, otherKind] = [this.probeOf(write), this.probeOf(other).kind];
    if (kind === 'atomic') {
      // A look before an atomic, as in `if (x < *least) atomic_min(least, x)`, may be out of date.
      return otherKind === 'store' || (otherKind === 'load' && log.probe(other) > log.probe(write));
    }
    // What local memory held before is chance.
    if (otherKind === 'load') return space === 'local' || !log.has(write, FLAG.unchanged);
    const areKnown = log.has(write, FLAG.hasValue) && log.has(other, FLAG.hasValue);
    return !areKnown || log.value(write) !== log.value(other);
  }

  private report(write: number, event: number, address: number): void {
    const { log, copy, grid, placements } = this.evidence;
    const pair = log.probe(write) * copy.probes.length + log.probe(event);
    if (this.reported.has(pair) || this.problems.size >= MOST_RACES) return;
    this.reported.add(pair);
    const [writer, own] = [this.probeOf(write), this.probeOf(event)];
    const region = log.region(event);
    const key = [region, ...[writer, own].map(({ file, line }) => `${file}:${line}`).sort()].join();
    if (this.problems.has(key)) return;
    const [otherItem, workItem] = [write, event].map((each) =>
      grid.idOf(log.group(each), log.item(each)),
    );
    const { name, elementBytes } = copy.regions[region];
    const element = formatCount(Math.floor((address - placements[region].start) / elementBytes));
    const between =
      log.group(write) === log.group(event)
        ? 'No barrier lies between the two.'
        : 'They are in different groups, which nothing orders.';
    this.problems.set(key, {
      kind: own.space === 'local' ? 'local-race' : 'global-race',
      file: own.file,
      line: own.line,
      workItem,
      other: { file: writer.file, line: writer.line, workItem: otherItem },
      message: `Work-item ${nameItem(workItem)} ${VERBS[own.kind]} element ${element} of ${name}, which work-item ${nameItem(otherItem)} ${VERBS[writer.kind]} on ${nameLine(writer, own)}. ${between}`,
    });
  }
}

export function raceProblems(evidence: Evidence): Problem[] {
  const { copy, log, placements } = evidence;
  const finder = new RaceFinder(evidence);
  const spaces = copy.probes.map((probe) =>
    isAccess(probe) && !probe.isAsync ? probe.space : null,
  );
  const written = new Set<number>();
  for (let event = 0; event < log.count; event++) {
    const at = log.probe(event);
    if (spaces[at] && copy.probes[at].kind !== 'load') written.add(log.region(event));
  }
  const mayChange = placements.map(({ start, bytes }) =>
    [...written].some(
      (other) =>
        placements[other].start < start + bytes &&
        start < placements[other].start + placements[other].bytes,
    ),
  );
  const inSpace = (groups: number[], space: string): number[] =>
    log.select(
      groups,
      (event) => spaces[log.probe(event)] === space && mayChange[log.region(event)],
    );

  const groups = [...log.byGroup.keys()].sort((a, b) => a - b);
  for (const group of groups) {
    for (const space of ['local', 'global']) {
      for (const batch of groupedBy(inSpace([group], space), (event) => log.epoch(event)).values())
        finder.search(batch, (event) => -log.subGroup(event) || log.item(event));
    }
  }
  if (!copy.groupsCooperate) finder.search(inSpace(groups, 'global'), (event) => log.group(event));
  return [...finder.problems.values()];
}
