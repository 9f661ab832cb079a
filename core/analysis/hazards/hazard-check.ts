import { countOf, formatCount } from '../../base/units.ts';
import {
  type CommandRow,
  isSynchronisation,
  type Trace,
  TypeCode,
  type Warning,
} from '../../trace/model.ts';
import { doneAt, inOrderFlags } from '../commands.ts';
import type { HostActivity } from '../host-waits.ts';
import { type Doubt, type Hazard, MAX_HAZARDS } from '../model.ts';
import type { Scope } from '../scope.ts';
import { type AccessTable, statesAccesses } from './accesses.ts';
import { DeviceOrder } from './device-order.ts';
import { hostOrder } from './host-order.ts';
import type { Mapping } from './mapped-uses.ts';

const WAITS_GLANCED_AT = 4;

/** Of two ways in which one pair conflicts, the less doubtful is told. */
const DOUBTS: (Doubt | undefined)[] = [undefined, 'waits', 'range', 'signature', 'qualifiers'];

/** Is shown conflicting pairs, and keeps those that nothing orders. */
export class HazardCheck {
  count = 0;
  /** By pair. Each degree of doubt has room of its own, so that noise cannot crowd out a real race. */
  private readonly kept = new Map<number, Hazard>();
  private readonly keptWithDoubt = DOUBTS.map(() => 0);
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
    private readonly scopeOf: (row: CommandRow) => Scope,
  ) {
    const { queues, meta, commands } = trace;
    this.needed = !meta.dependenciesUnknown && (queues.length > 1 || !!queues[0]?.outOfOrder);
    this.inOrder = inOrderFlags(trace);
    this.racesWith = new Uint32Array(commands.count);
  }

  check(earlier: CommandRow, earlierAccess: number, later: CommandRow, laterAccess: number): void {
    if (!this.needed || this.plainlyOrdered(earlier, later)) return;
    if (this.scopeOf(earlier) !== this.scopeOf(later)) return;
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
    const { writes, source } = this.table;
    const afterWrite = writes[laterAccess] ? 'write-after-write' : 'read-after-write';
    const doubt =
      this.doubtOnAccesses(earlier, earlierAccess, later, laterAccess) ??
      (this.mayBeOrderedUnseen(earlier, later) ? 'waits' : undefined);
    const kind = writes[earlierAccess] ? afterWrite : 'write-after-read';
    this.keep(earlier, later, source[laterAccess].buffer, kind, doubt);
  }

  /** No order makes this right: OpenCL leaves it undefined until the unmap. */
  addMappedUse(mapping: Mapping, row: CommandRow, access: number): void {
    const { writes, surelyWrites, source, from, to } = this.table;
    const scope = this.scopeOf(row);
    if (this.scopeOf(mapping.row) !== scope) return;
    const covers = (a: number, b: number): boolean =>
      !source[a].assumed && (!source[b].assumed || (from[a] <= from[b] && to[a] >= to[b]));
    let doubt: Doubt | undefined;
    if (!mapping.forWriting && !surelyWrites[access]) doubt = this.doubtOnWrite(row);
    else if (!covers(mapping.access, access) && !covers(access, mapping.access)) doubt = 'range';
    else if (!scope.has['every-command']) doubt = 'waits';
    const isListed = this.kept.has(this.keyOf(mapping.row, row));
    if (!isListed && this.racesWith[mapping.row] !== row) this.count++;
    this.racesWith[mapping.row] = row;
    const onlyReads = !writes[access] || (mapping.forWriting && !surelyWrites[access]);
    const kind = onlyReads ? 'read-while-mapped' : 'write-while-mapped';
    this.keep(mapping.row, row, source[access].buffer, kind, doubt);
  }

  list(): Hazard[] {
    return [...this.kept.values()]
      .sort((a, b) => DOUBTS.indexOf(a.doubt) - DOUBTS.indexOf(b.doubt))
      .slice(0, MAX_HAZARDS)
      .sort((a, b) => a.rows[1] - b.rows[1] || b.rows[0] - a.rows[0]);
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

  private keyOf(earlier: CommandRow, later: CommandRow): number {
    return earlier * this.trace.commands.count + later;
  }

  private keep(
    earlier: CommandRow,
    later: CommandRow,
    buffer: number,
    kind: Hazard['kind'],
    doubt: Doubt | undefined,
  ): void {
    const degree = DOUBTS.indexOf(doubt);
    if (this.keptWithDoubt[degree] === MAX_HAZARDS) return;
    const key = this.keyOf(earlier, later);
    const known = this.kept.get(key);
    if (known && DOUBTS.indexOf(known.doubt) <= degree) return;
    if (known) this.keptWithDoubt[DOUBTS.indexOf(known.doubt)]--;
    this.keptWithDoubt[degree]++;
    const hazard: Hazard = { rows: [earlier, later], buffer, kind, possible: doubt !== undefined };
    this.kept.set(key, doubt ? { ...hazard, doubt } : hazard);
  }

  /** Two commands that did run at once were not ordered, whatever the trace lacks. */
  private mayBeOrderedUnseen(earlier: CommandRow, later: CommandRow): boolean {
    const { commands } = this.trace;
    const { has } = this.scopeOf(later);
    const done = doneAt(commands, earlier);
    if (has['device-times'] && done > commands.start[later]) return false;
    if (!has['wait-lists'] || !has['queue-order']) return true;
    return !has['host-waits'] && !(done > commands.queued[later]);
  }

  private doubtOnWrite(row: CommandRow): Doubt {
    const { commands, traits } = this.trace;
    if (commands.type[row] !== TypeCode.kernel) return 'range';
    return traits[commands.traits[row]].qualifiersUnknown ? 'qualifiers' : 'signature';
  }

  private doubtOnAccesses(
    earlier: CommandRow,
    first: number,
    later: CommandRow,
    second: number,
  ): Doubt | undefined {
    const { writes, surelyWrites } = this.table;
    if (this.surelyHits(first, second) || this.surelyHits(second, first)) return undefined;
    if (surelyWrites[first] || surelyWrites[second]) return 'range';
    const ofFirst = writes[first] ? this.doubtOnWrite(earlier) : 'qualifiers';
    const ofSecond = writes[second] ? this.doubtOnWrite(later) : 'qualifiers';
    return DOUBTS.indexOf(ofFirst) < DOUBTS.indexOf(ofSecond) ? ofFirst : ofSecond;
  }

  /** A stated write that spans all of an assumed access hits it, whatever the kernel does there. */
  private surelyHits(write: number, other: number): boolean {
    const { surelyWrites, source, from, to } = this.table;
    if (!surelyWrites[write]) return false;
    return !source[other].assumed || (from[write] <= from[other] && to[write] >= to[other]);
  }

  /** What the check could not cover, given how many rows it was shown. */
  warnings(rowsPaired: number, rowsHeldAgainstMaps: number): Warning[] {
    const rowsCovered = Math.min(this.needed ? rowsPaired : Infinity, rowsHeldAgainstMaps);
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
      this.needed && unknown > 0 && `${countOf(unknown, 'command')} with unknown reads and writes`,
      this.undecided > 0 && `${countOf(this.undecided, 'pair')} of commands too far apart to trace`,
      rowsCovered < commands.count &&
        `the last ${formatCount(commands.count - rowsCovered)} commands, whose ranges overlap in too many ways`,
    ].filter((gap) => gap !== false);
    return gaps.map((gap) => ({
      code: 'hazards-partly-checked',
      message: `Hazards were not checked for ${gap}.`,
    }));
  }
}
