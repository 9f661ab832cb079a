import type { ProgramInfo, ProgramSpec } from '#core/workload/program/model.ts';
import type { Session } from '../../../backends/session.ts';

/** A search comes back to a program for another local size. Each holds some of the driver's memory. */
const MOST_KEPT = 32;

/** The target's programs under other options. Each has a name of its own in the session. */
export class Builds {
  /** The least recently used first. */
  private readonly kept = new Map<string, { name: string; info: Promise<ProgramInfo> }>();

  constructor(
    private readonly session: Session,
    private readonly originals: { spec: ProgramSpec; info: ProgramInfo }[],
  ) {}

  /** `options` has those of each of the target's programs. */
  async of(options: readonly string[]): Promise<ProgramInfo[]> {
    const programs: ProgramInfo[] = [];
    for (const [at, { spec, info }] of this.originals.entries())
      programs.push(options[at] === spec.options ? info : await this.build(spec, options[at]));
    return programs;
  }

  private build(spec: ProgramSpec, options: string): Promise<ProgramInfo> {
    const key = `${spec.name}\n${options}`;
    let entry = this.kept.get(key);
    if (!entry) {
      const name = this.freeName();
      entry = { name, info: this.session.build({ ...spec, name, options }) };
    }
    this.kept.delete(key);
    this.kept.set(key, entry);
    return entry.info;
  }

  private freeName(): string {
    if (this.kept.size < MOST_KEPT * this.originals.length) return `variant ${this.kept.size}`;
    const [[key, { name }]] = this.kept;
    this.kept.delete(key);
    return name;
  }
}
