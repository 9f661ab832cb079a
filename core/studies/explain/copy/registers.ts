/**
 * Which accesses of the source become instructions. A compiler keeps a value in a register while no
 * store may have changed it, takes such loads out of loops, and joins aligned neighbours.
 */
import type { SyntaxNode } from '../../../workload/syntax/tree.ts';
import type { Effects } from './effects.ts';
import { Flow, type Loop } from './flow.ts';
import type { AccessProbe, Span } from './model.ts';
import type { Pointers, Target } from './pointers.ts';
import {
  alignmentOf,
  constant,
  depthOf,
  plus,
  symbolicKey,
  WIDEST_BYTES,
  type Value,
} from './values.ts';

export interface Reference extends Target {
  node: SyntaxNode;
  /** Of what is wrapped in the copy. */
  address: Value;
  spans: Span[];
  /** What its type promises. */
  alignment: number;
  isVolatile: boolean;
}

export interface Site extends Reference {
  kind: AccessProbe['kind'];
  block: number;
  key: string;
  loops: Loop[];
  /** It is no instruction of its own. */
  isElided: boolean;
  /** It is an instruction only where all of these hold. */
  conditions: string[];
  /** The block in whose every pass it runs, if there is one. */
  home: number | null;
  accumulates: boolean;
  isAsync: boolean;
}

interface Known {
  /** The bytes that have this value. The site may grow beyond them. */
  place: Reference;
  site: Site;
  value: Value;
  isStale: boolean;
  /** No load has needed it in memory yet. */
  isPending: boolean;
}

const extentOf = ({ address, spans }: Reference): [number, number] => [
  address.constant + Math.min(...spans.map(({ from }) => from)),
  address.constant + Math.max(...spans.map(({ from, bytes }) => from + bytes)),
];

const haveOneBase = (a: Reference, b: Reference): boolean =>
  a.space === b.space && symbolicKey(a.address) === symbolicKey(b.address);

function covers(outer: Reference, inner: Reference): boolean {
  const [begin, end] = extentOf(inner).map((at) => at - outer.address.constant);
  return (
    haveOneBase(outer, inner) &&
    outer.spans.some(({ from, bytes }) => from <= begin && end <= from + bytes)
  );
}

/** Whether one instruction can serve both. */
function shareChunk(a: Reference, b: Reference): boolean {
  const step = alignmentOf(a.address);
  const chunks = [a, b].map(extentOf).flatMap(([begin, end]) => [begin, end - 1]);
  return haveOneBase(a, b) && new Set(chunks.map((at) => Math.floor(at / step))).size === 1;
}

function absorb(kept: Site, gone: Site): void {
  const shift = gone.address.constant - kept.address.constant;
  if (!covers(kept, gone))
    kept.spans = [
      ...kept.spans,
      ...gone.spans.map((span) => ({ ...span, from: span.from + shift })),
    ];
  gone.isElided = true;
}

/** The instructions of a site: one for each aligned piece that it touches. */
export function partsOf({ address, spans, alignment }: Site): Span[] {
  const known = alignmentOf(address);
  const step = Math.min(WIDEST_BYTES, Math.max(alignment, known));
  const phase = known >= alignment ? address.constant % step || 0 : 0;
  const parts = new Map<number, [number, number]>();
  for (const { from, bytes } of spans) {
    for (let at = from; at < from + bytes;) {
      const chunk = Math.floor((at + phase) / step);
      const end = Math.min(from + bytes, (chunk + 1) * step - phase);
      const [low, high] = parts.get(chunk) ?? [at, end];
      parts.set(chunk, [Math.min(low, at), Math.max(high, end)]);
      at = end;
    }
  }
  return [...parts.values()].map(([from, end]) => ({ from, bytes: end - from }));
}

export class Registers {
  readonly sites: Site[] = [];
  private known: Known[] = [];
  /** For each open loop, what the calls inside it do. */
  private readonly calls = new Map<Loop, Effects[]>();

  constructor(
    private readonly flow: Flow,
    private readonly pointers: Pointers,
  ) {}

  /** A site that is always an instruction. */
  add(reference: Reference, kind: Site['kind']): Site {
    const { block, key, loops } = this.flow;
    const place = { block, home: block, key, loops: [...loops] };
    const plain = { isElided: false, conditions: [], accumulates: false, isAsync: false };
    const site = { ...reference, kind, ...place, ...plain };
    this.sites.push(site);
    return site;
  }

  load(reference: Reference): { site: Site; value: Value } {
    const { flow } = this;
    const site = this.add(reference, 'load');
    if (site.isVolatile) return { site, value: flow.atoms.fresh(flow.depth) };
    const live = this.known.filter(({ isStale }) => !isStale);
    const holder = live.findLast(({ place }) => covers(place, site));
    if (holder) {
      site.isElided = true;
      const { value } = holder;
      const isWhole = covers(site, holder.place);
      return { site, value: isWhole ? value : flow.atoms.resultOf(extentOf(site).join(), [value]) };
    }
    for (const each of live) if (this.mayOverlap(each.site, site)) each.isPending = false;
    const neighbour = live.find(
      ({ site: other }) =>
        other.kind === 'load' &&
        !other.isElided &&
        other.block === site.block &&
        shareChunk(other, site),
    );
    if (neighbour) absorb(neighbour.site, site);
    else if (this.isLiteral(site)) site.isElided = true;
    else this.widenByUnrolling(site);
    const value = flow.atoms.fresh(this.depthOfLoad(site));
    this.known.push({ place: reference, site, value, isStale: false, isPending: false });
    return { site, value };
  }

  store(reference: Reference, value: Value): Site {
    const site = this.add(reference, 'store');
    for (const each of this.known) {
      const other = each.site;
      const canJoin =
        each.isPending && !each.isStale && other.block === site.block && !site.isVolatile;
      if (canJoin && (covers(reference, other) || shareChunk(other, site))) {
        absorb(site, other);
        each.isPending = false;
      }
      if (this.mayOverlap(each.place, reference)) each.isStale = true;
    }
    if (!site.isVolatile)
      this.known.push({ place: reference, site, value, isStale: false, isPending: true });
    return site;
  }

  /** For a call, or for a loop that is about to be entered. */
  suffer(effects: Effects, isCall = true): void {
    if (isCall) for (const calls of this.calls.values()) calls.push(effects);
    for (const each of this.known) {
      if (this.isChangedBy(effects, each.site)) each.isStale = true;
      if (this.pointers.mayOverlap(effects.read, each.site.regions)) each.isPending = false;
    }
  }

  aside<Result>(walk: () => Result): Result {
    const before = [...this.known];
    const result = this.flow.aside(walk);
    this.known = before;
    return result;
  }

  forgetAll(): void {
    this.known = [];
  }

  inLoop(loop: Loop, walk: () => void): void {
    const atEntry = this.known.filter(({ isStale }) => !isStale);
    const first = this.sites.length;
    const calls: Effects[] = [];
    this.suffer(loop.effects, false);
    this.calls.set(loop, calls);
    this.flow.loops.push(loop);
    this.aside(walk);
    this.flow.loops.pop();
    this.calls.delete(loop);

    const inside = this.sites.slice(first);
    for (const site of inside) {
      if (depthOf(site.address) > loop.depth || site.kind === 'atomic' || site.isElided) continue;
      const others = inside.filter((other) => this.mayOverlap(other, site));
      const isSame = (other: Site): boolean =>
        other.kind !== 'atomic' && covers(other, site) && covers(site, other);
      const isKept =
        !site.isVolatile &&
        calls.every((effects) => !this.isChangedBy(effects, site)) &&
        others.every((other) => isSame(other) || (site.kind === 'load' && other.kind === 'load'));
      if (site.kind === 'load') {
        const holder = atEntry.find(({ place }) => covers(place, site));
        if (isKept && holder) site.isElided = true;
        else if (isKept) this.moveOut(site, loop);
        continue;
      }
      const isRead = calls.some(({ read }) => this.pointers.mayOverlap(read, site.regions));
      const isUpdate = others.some((other) => other.kind === 'load' && isSame(other));
      if (isKept && !isRead && this.moveOut(site, loop)) site.accumulates = false;
      else if (isUpdate && !loop.effects.forgets && site.loops.at(-1) === loop)
        site.accumulates = true;
    }
  }

  /** Leaves it an instruction only in the loop's first turn. */
  private moveOut(site: Site, loop: Loop): boolean {
    const isFirst = site.home === null ? undefined : loop.sure.get(site.home);
    if (isFirst === undefined) return false;
    site.conditions.push(isFirst);
    site.loops = site.loops.slice(0, loop.depth);
    site.key = Flow.keyIn(site.loops.at(-1));
    site.home = loop.counted ? loop.entry : null;
    return true;
  }

  /** Unrolled, `tile[y][k]` of four turns is one load. Only a local array is known to be aligned. */
  private widenByUnrolling(site: Site): void {
    const loop = this.flow.loops.at(-1);
    const [{ from, bytes }] = site.spans;
    if (!loop?.counted || !loop.sure.has(site.block) || site.space !== 'local') return;
    const { variable, start, turns } = loop.counted;
    const first = plus(site.address, plus(variable, constant(start), -1), -bytes);
    const together = WIDEST_BYTES / bytes;
    const fits =
      alignmentOf(first) === WIDEST_BYTES && (first.constant + from) % WIDEST_BYTES === 0;
    if (!fits || depthOf(first) > loop.depth || turns % together !== 0 || together <= 1) return;
    if (this.isChangedBy(loop.effects, site)) return;
    site.conditions.push(`cs_t${loop.id} % ${together} == 0`);
    site.spans = [{ from, bytes: WIDEST_BYTES }];
  }

  /** A known element of a `constant` variable is compiled in. */
  private isLiteral({ space, regions, address }: Site): boolean {
    const isVariable = regions.every((index) => this.pointers.regions[index].argument === null);
    return (
      space === 'constant' && isVariable && address.terms.length === 1 && depthOf(address) === 0
    );
  }

  private depthOfLoad(site: Site): number {
    let { depth } = this.flow;
    let home: number | null = site.block;
    for (const loop of this.flow.loops.toReversed()) {
      if (home === null || !loop.sure.has(home) || this.isChangedBy(loop.effects, site)) break;
      depth = loop.depth;
      home = loop.counted ? loop.entry : null;
    }
    return Math.max(depth, depthOf(site.address));
  }

  private isChangedBy({ forgets, written }: Effects, { space, regions }: Reference): boolean {
    const isFixed = regions.every((index) => {
      const { type } = this.pointers.regions[index].declaration;
      return type.kind === 'pointer' && type.isRestrict && type.to.isConst;
    });
    if (space === 'constant') return false;
    return (forgets && !isFixed) || this.pointers.mayOverlap(written, regions);
  }

  private mayOverlap(a: Reference, b: Reference): boolean {
    if (!haveOneBase(a, b)) return this.pointers.mayOverlap(a.regions, b.regions);
    const [first, second] = [extentOf(a), extentOf(b)];
    return first[0] < second[1] && second[0] < first[1];
  }
}
