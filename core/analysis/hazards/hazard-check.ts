import { countOf, formatCount } from '../../base/units.ts';
import { type CommandRow, isSynchronisation, type Trace, type Warning } from '../../trace/model.ts';
import { doneAt, inOrderFlags } from '../commands.ts';
import type { HostActivity } from '../host-waits.ts';
import { type Hazard, MAX_HAZARDS } from '../model.ts';
import { type AccessTable, statesAccesses } from './accesses.ts';
import { DeviceOrder } from './device-order.ts';
import { hostOrder } from './host-order.ts';

const WAITS_GLANCED_AT = 4;

/** Is shown conflicting pairs, and keeps those that nothing orders. */
export class HazardCheck {
  readonly hazards: Hazard[] = [];
  count = 0;
  private undecided = 0;
  private readonly needed: boolean;
  private readonly inOrder: Uint8Array;
  private deviceOrder?: DeviceOrder;
  private hostOrder?: ReturnType<typeof hostOrder>;
  /** For each row, the later row of its latest hazard, since a pair may share many bytes. */
  private readonly racesWith: Uint32Array;
  private nextRepeat = 0;
  private repeatStart = 0;

  constructor(
    private readonly trace: Trace,
    private readonly host: HostActivity,
    private readonly table: AccessTable,
  ) {
    const { queues, meta, commands } = trace;
    this.needed = !meta.dependenciesUnknown && (queues.length > 1 || !!queues[0]?.outOfOrder);
    this.inOrder = inOrderFlags(trace);
    this.racesWith = new Uint32Array(commands.count);
  }

  check(earlier: CommandRow, earlierAccess: number, later: CommandRow, laterAccess: number): void {
    if (!this.needed || this.plainlyOrdered(earlier, later)) return;
    const { repeatStarts } = this.host;
    while (this.nextRepeat < repeatStarts.length && repeatStarts[this.nextRepeat] <= later)
      this.repeatStart = repeatStarts[this.nextRepeat++];
    if (earlier < this.repeatStart) return;

    if (this.racesWith[earlier] !== later) {
      this.hostOrder ??= hostOrder(this.trace, this.host);
      if (this.hostOrder(earlier, later)) return;
      this.deviceOrder ??= new DeviceOrder(this.trace);
      const ordered = this.deviceOrder.precedes(earlier, later);
      if (ordered === null) this.undecided++;
      if (ordered !== false) return;
      this.racesWith[earlier] = later;
      this.count++;
    }
    if (this.count <= MAX_HAZARDS) this.keep(earlier, earlierAccess, later, laterAccess);
  }

  /** Most pairs are settled here, and many a trace then never needs a search. */
  private plainlyOrdered(earlier: CommandRow, later: CommandRow): boolean {
    const { queue, waitsFor } = this.trace.commands;
    if (queue[earlier] === queue[later] && this.inOrder[queue[later]] === 1) return true;
    const first = waitsFor.starts[later];
    const end = Math.min(waitsFor.starts[later + 1], first + WAITS_GLANCED_AT);
    for (let at = first; at < end; at++) if (waitsFor.values[at] === earlier) return true;
    return false;
  }

  private keep(earlier: CommandRow, first: number, later: CommandRow, second: number): void {
    const { commands, hostCalls } = this.trace;
    const { writes, source } = this.table;
    const hostMayHaveWaited =
      hostCalls.count === 0 && doneAt(commands, earlier) <= commands.queued[later];
    const afterWrite = writes[second] ? 'write-after-write' : 'read-after-write';
    const hazard: Hazard = {
      rows: [earlier, later],
      buffer: source[second].buffer,
      kind: writes[first] ? afterWrite : 'write-after-read',
      possible:
        hostMayHaveWaited || !(this.surelyHits(first, second) || this.surelyHits(second, first)),
    };
    const known = this.hazards.findLastIndex(({ rows }) => rows[0] === earlier || rows[1] < later);
    if (known < 0 || this.hazards[known].rows[1] < later) this.hazards.push(hazard);
    else if (this.hazards[known].possible && !hazard.possible) this.hazards[known] = hazard;
  }

  /** A stated write that spans all of an assumed access hits it, whatever the kernel does there. */
  private surelyHits(write: number, other: number): boolean {
    const { writes, source, from, to } = this.table;
    if (!writes[write] || source[write].assumed) return false;
    return !source[other].assumed || (from[write] <= from[other] && to[write] >= to[other]);
  }

  /** What the check could not cover, given how many rows it was shown. */
  warnings(rowsCovered: number): Warning[] {
    const { commands, traits, meta } = this.trace;
    const stated = Uint8Array.from(traits, (entry) => Number(statesAccesses(entry)));
    let working = 0;
    let unknown = 0;
    for (let row = 0; row < commands.count; row++) {
      if (isSynchronisation(commands.type[row])) continue;
      working++;
      if (!stated[commands.traits[row]]) unknown++;
    }

    if (working === 0) return [];
    if (unknown === working || meta.dependenciesUnknown) {
      const lack = unknown === working ? 'what its commands read and write' : 'wait lists';
      const message = `Hazards were not checked: this trace does not tell ${lack}.`;
      return [{ code: 'hazards-not-checked', message }];
    }
    const gaps = [
      unknown > 0 && `${countOf(unknown, 'command')} with unknown reads and writes`,
      this.undecided > 0 && `${countOf(this.undecided, 'pair')} of commands too far apart to trace`,
      rowsCovered < commands.count &&
        `the last ${formatCount(commands.count - rowsCovered)} commands, whose ranges overlap in too many ways`,
    ].filter((gap) => this.needed && gap !== false);
    return gaps.map((gap) => ({
      code: 'hazards-partly-checked',
      message: `Hazards were not checked for ${gap}.`,
    }));
  }
}
