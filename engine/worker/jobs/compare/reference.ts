import {
  compareOutputs,
  type OutputDifference,
  type Tolerance,
  toleranceFor,
} from '#core/studies/compare/outputs.ts';
import { accessesOf } from '#core/workload/ordering/accesses.ts';
import type { TypeLayout } from '#core/workload/program/model.ts';
import { countOf, formatCount } from '#core/base/units.ts';
import { elementOf } from '#core/workload/file/memories.ts';
import type { Workload } from '#core/workload/plan/workload.ts';
import type { Session } from '../../../backends/session.ts';

interface Output {
  memory: string;
  side: 'device' | 'host';
  element: TypeLayout;
  pieces: Uint8Array[];
  tolerance: Tolerance;
  /** The worst difference between runs of the reference. */
  ownWorst: number;
}

/** Another session, whose run is held against the reference. */
export interface Holder {
  session: Pick<Session, 'read' | 'stillHolds'>;
  /** Its own name for each of the reference's memories. Those that it lacks are passed over. */
  names: ReadonlyMap<string, string>;
}

/** For each output, the worst that one plan's runs have differed from the reference. */
export type Deviations = Map<Output, OutputDifference>;

/** What the session's latest run left on the device and on the host, to hold later runs against. */
export class Reference {
  private readonly outputs: Output[];

  constructor(
    private readonly session: Session,
    { memories, steps }: Pick<Workload, 'memories' | 'steps'>,
    tolerances?: ReadonlyMap<string, Tolerance>,
    /** Of a memory that is downloaded, only what reached the host counts. */
    hostAlone = false,
  ) {
    const specs = new Map(memories.map((memory) => [memory.name, memory]));
    const downloaded = new Set(
      [...new Set(steps.map(({ operation }) => operation))]
        .flatMap((operation) => accessesOf(operation, specs))
        .filter(({ side, writes }) => side === 'host' && writes)
        .map(({ memory }) => memory),
    );
    this.outputs = memories
      .filter(({ kind }) => kind !== 'sub-buffer')
      .flatMap((spec) =>
        (['device', 'host'] as const)
          .filter((side) =>
            downloaded.has(spec.name) ? side === 'host' || !hostAlone : side === 'device',
          )
          .map((side) => ({
            memory: spec.name,
            side,
            element: elementOf(spec),
            pieces: [...session.read(spec.name, side)],
            tolerance: tolerances?.get(spec.name) ?? {},
            ownWorst: 0,
          })),
      );
  }

  private differenceOf(
    { memory, side, pieces, element }: Output,
    tolerance: Tolerance,
    holder?: Holder,
  ): OutputDifference {
    const session = holder?.session ?? this.session;
    const name = holder ? holder.names.get(memory) : memory;
    if (name === undefined || session.stillHolds(name, side, pieces))
      return { count: 0, worst: 0, first: null };
    return compareOutputs(() => pieces, session.read(name, side), element, tolerance);
  }

  /** Call after another run of the reference's own plan. */
  noteOwnRun(): void {
    for (const output of this.outputs) {
      const { worst } = this.differenceOf(output, { scales: output.tolerance.scales });
      output.ownWorst = Math.max(output.ownWorst, worst);
    }
  }

  /** Call after a run of another plan. */
  noteRun(deviations: Deviations, holder?: Holder): void {
    for (const output of this.outputs) {
      const difference = this.differenceOf(output, output.tolerance, holder);
      if (difference.worst > (deviations.get(output)?.worst ?? 0))
        deviations.set(output, difference);
    }
  }

  /** Undefined where every deviation is within its tolerance. */
  faultOf(deviations: Deviations, against = 'the in-order result'): string | undefined {
    for (const [output, { count, worst, first }] of deviations) {
      if (worst <= toleranceFor(output.ownWorst)) continue;
      const size = Number.isFinite(worst) ? `, by up to ${worst.toPrecision(2)} relative` : '';
      return `${output.memory} differs from ${against} on the ${output.side} in ${countOf(count, 'element')}, first at index ${formatCount(first)}${size}.`;
    }
    return undefined;
  }

  /** The memories that differ so much between the reference's own runs that anything passes. */
  get unsteady(): string[] {
    const loose = this.outputs.filter(({ ownWorst }) => toleranceFor(ownWorst) >= 1);
    return [...new Set(loose.map(({ memory }) => memory))];
  }

  /** The tolerances in use beyond what was asked for, and where each came from. */
  describeTolerances(runs = 'in-order runs'): string[] {
    const sentences = this.outputs.flatMap((output) => {
      const { asked = 0, stated = 0 } = output.tolerance;
      const tolerance = Math.max(asked, stated, toleranceFor(output.ownWorst));
      if (tolerance === asked) return [];
      const within = `${output.memory} may differ by ${tolerance.toPrecision(2)} relative`;
      if (tolerance === stated) return `${within}, as the workload states.`;
      return tolerance >= 1
        ? `${output.memory} changes so much between ${runs} that checking it tells nothing.`
        : `${within}, since ${runs} differ among themselves by ${output.ownWorst.toPrecision(2)}.`;
    });
    return [...new Set(sentences)];
  }
}
