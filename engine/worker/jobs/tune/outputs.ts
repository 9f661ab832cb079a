import { max } from 'd3';
import { ClscopeError } from '#core/base/errors.ts';
import { formatBytes } from '#core/base/units.ts';
import type { Tolerance } from '#core/studies/compare/outputs.ts';
import { accessesOf, type Access } from '#core/workload/ordering/accesses.ts';
import type { Workload } from '#core/workload/plan/workload.ts';
import type { Session } from '../../../backends/session.ts';
import { Reference, type Deviations, type Holder } from '../compare/reference.ts';
import { checkExpectations } from '../run/expectations.ts';
import { referenceFor } from '../written-reference.ts';

export interface Fault {
  problem: string;
  /** The largest relative error, where every value was at least a number. */
  error?: number;
}

const ZEROS = new Uint8Array(1024 ** 2);

/** The bytes at another length, where only zeros are added or dropped. Others are left to differ. */
function* padded(pieces: Iterable<Uint8Array>, bytes: number): Iterable<Uint8Array> {
  let left = bytes;
  for (const piece of pieces) {
    const isCut = piece.length > left && piece.subarray(Math.max(0, left)).every((byte) => !byte);
    yield isCut ? piece.subarray(0, Math.max(0, left)) : piece;
    left -= piece.length;
  }
  for (; left > 0; left -= ZEROS.length) yield ZEROS.subarray(0, left);
}

function memoriesWritten({ memories, steps }: Workload, wanted: Access['side']): Set<string> {
  const specs = new Map(memories.map((memory) => [memory.name, memory]));
  return new Set(
    [...new Set(steps.map(({ operation }) => operation))]
      .flatMap((operation) => accessesOf(operation, specs))
      .flatMap(({ memory, side, writes }) => (writes && side === wanted ? memory : [])),
  );
}

/**
 * What the target as it stands left behind, to hold each configuration against. A parameter may
 * change a buffer's size. If the buffer is downloaded, that must differ by zeros alone, as padding
 * does. If it is not while others are, it is taken for scratch, which shows in those others.
 */
export class Outputs {
  private readonly onDevice: Reference;
  private readonly onHost: Reference;
  private readonly written: Set<string>;
  private readonly downloaded: Set<string>;

  /** Call after a run of the workload. */
  constructor(
    private readonly session: Session,
    private readonly workload: Workload,
    tolerances: ReadonlyMap<string, Tolerance>,
    private readonly options: { movesSizes: boolean; isToleranceAsked: boolean },
  ) {
    const { memories, steps } = workload;
    this.written = memoriesWritten(workload, 'device');
    const downloaded = options.movesSizes ? memoriesWritten(workload, 'host') : [];
    this.downloaded = new Set([...downloaded].filter((name) => this.written.has(name)));
    this.onDevice = referenceFor(
      session,
      steps.map(({ operation }) => operation),
      memories,
      tolerances,
    );
    const kept = memories.filter(
      ({ name, kind }) => kind === 'sub-buffer' || this.downloaded.has(name),
    );
    this.onHost = new Reference(session, { memories: kept, steps }, tolerances, true);
  }

  /** Call after another run of the target as it stands. */
  noteOwnRun(): void {
    this.onDevice.noteOwnRun();
    this.onHost.noteOwnRun();
  }

  get notes(): string[] {
    const nothing = 'No step writes to a buffer, so no output was checked.';
    return this.written.size > 0 ? this.onDevice.describeTolerances() : [nothing];
  }

  /** Of the latest run, which was of this variant of the workload. Null if it is right. */
  async faultOf(variant: Workload): Promise<Fault | null> {
    const sizesOf = ({ memories }: Workload) =>
      new Map(memories.map(({ name, bytes }) => [name, bytes]));
    const [before, now] = [this.workload, variant].map(sizesOf);
    const expected = new Set(variant.expectations.map(({ memory }) => memory));
    const isResized = (name: string) => now.get(name) !== before.get(name);
    const isScratch = (name: string) => this.downloaded.size > 0 && !this.downloaded.has(name);
    const resized = [...this.written].filter(
      (name) => isResized(name) && !isScratch(name) && !expected.has(name),
    );
    const gone = resized.find((name) => !now.has(name));
    if (gone) return { problem: `It has no ${gone}, so its output cannot be checked.` };

    const same = [...this.written].filter((name) => !isResized(name));
    const fault = this.differenceFrom(this.onDevice, this.session, same);
    if (fault) return fault;
    for (const name of resized) {
      const bytes = before.get(name) ?? 0;
      const session: Holder['session'] = {
        stillHolds: () => false,
        read: (memory, side) => padded(this.session.read(memory, side), bytes),
      };
      const reference = this.downloaded.has(name) ? this.onHost : this.onDevice;
      const unlike = this.differenceFrom(reference, session, [name]);
      const sizes = `It holds ${formatBytes(now.get(name))}, and held ${formatBytes(bytes)}.`;
      if (unlike) return { ...unlike, problem: `${unlike.problem} ${sizes}` };
    }
    // An asked tolerance admits more than the workload's own, against which these are held.
    const isUnchecked = [...expected].some(isResized);
    return this.options.isToleranceAsked && !isUnchecked ? null : this.unmetExpectation(variant);
  }

  private differenceFrom(
    reference: Reference,
    session: Holder['session'],
    names: string[],
  ): Fault | null {
    const deviations: Deviations = new Map();
    reference.noteRun(deviations, { session, names: new Map(names.map((name) => [name, name])) });
    const problem = reference.faultOf(deviations, 'the present result');
    if (problem === undefined) return null;
    const error = max(deviations.values(), ({ worst }) => worst);
    return Number.isFinite(error) ? { problem, error } : { problem };
  }

  private async unmetExpectation(variant: Workload): Promise<Fault | null> {
    try {
      await checkExpectations(this.session, variant);
      return null;
    } catch (error) {
      if (!(error instanceof ClscopeError) || error.failure.kind !== 'wrong-output') throw error;
      return { problem: error.message };
    }
  }
}
