/** The calls that a copy makes at each access, and the tables that explain them. */
import {
  placeOf,
  textOf,
  type SyntaxNode,
  type SyntaxTree,
} from '../../../workload/syntax/tree.ts';
import type { Flow } from './flow.ts';
import type { Check, KernelCopy, Span } from './model.ts';
import type { Target } from './pointers.ts';
import { partsOf, type Site } from './registers.ts';

const LONGEST_TEXT = 80;

export const checkerName = ({ regions }: Target): string => `cs_at_${regions.join('_')}`;

export class Hooks {
  readonly checks: Check[] = [];
  readonly notCounted: KernelCopy['notCounted'] = [];
  /** What the runtime must define. */
  readonly targets = new Map<string, Target>();
  readonly storedTypes = new Map<string, number>();
  readonly helpers: (() => string)[] = [];
  scratchBytes = 128;
  private readonly probeOfSite = new Map<Site, number>();

  constructor(
    private readonly tree: SyntaxTree,
    private readonly flow: Flow,
  ) {}

  leaveOut(node: SyntaxNode, what: string): void {
    const entry = { ...placeOf(this.tree, node.begin), what };
    const isSame = (each: typeof entry): boolean =>
      each.what === what && each.line === entry.line && each.file === entry.file;
    if (!this.notCounted.some(isSame)) this.notCounted.push(entry);
  }

  addCheck(node: SyntaxNode, writes: boolean, limit?: Check['limit']): number {
    const place = placeOf(this.tree, node.begin);
    return this.checks.push({ ...place, text: this.excerpt(node), writes, limit }) - 1;
  }

  /**
   * The start of a call that takes a pointer and gives it back, or a harmless one for a stray one.
   * It lacks only that last argument.
   */
  checker(target: Target, node: SyntaxNode, { from, bytes }: Span, sites: Site[]): () => string {
    const reading = sites.find(({ kind }) => kind !== 'store');
    const writing = sites.find(({ kind }) => kind === 'store');
    const writes = sites.some(({ kind }) => kind !== 'load');
    const check = this.addCheck(node, writes);
    this.targets.set(checkerName(target), target);
    this.scratchBytes = Math.max(this.scratchBytes, from + bytes);
    const probe = (site: Site | undefined): string => {
      const id = site && this.probeOfSite.get(site);
      if (!id) return '0, 0';
      const when = site.conditions.join(' && ');
      return `${when ? `CS_WHEN(${id}, ${when})` : id}, ${site.key}`;
    };
    // An update of what was just stored needs nothing from memory.
    const uses = (): number =>
      Number(reading !== undefined && !(writing && reading.isElided)) + 2 * Number(writes);
    return () =>
      `${checkerName(target)}(cs, ${check}, ${from}, ${bytes}, ${uses()}, ${probe(reading)}, ${probe(writing)}, (__${target.space} char *)`;
  }

  probeOf(site: Site): number {
    return this.probeOfSite.get(site) ?? 0;
  }

  /** Call once the walk is over, and it is known which sites are instructions. */
  addProbes(sites: Site[]): void {
    const { probes } = this.flow;
    for (const site of sites.filter(({ isElided }) => !isElided)) {
      const { kind, space, spans, accumulates, isAsync, node } = site;
      const loop = site.loops.at(-1);
      const parts = partsOf(site);
      this.probeOfSite.set(site, probes.length);
      probes.push({
        ...placeOf(this.tree, node.begin),
        counter: site.conditions.length > 0 ? probes.length : site.block,
        text: this.excerpt(node),
        loop: loop ? { entry: loop.entry, hasBarrier: loop.effects.hasBarrier } : null,
        ...{ kind, space, spans, parts, accumulates, isAsync },
      });
      if (site.conditions.length === 0)
        this.flow.charge(node, { instructions: parts.length }, site.block);
    }
  }

  private excerpt(node: SyntaxNode): string {
    const text = textOf(this.tree, node);
    return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT - 1)}…` : text;
  }
}
