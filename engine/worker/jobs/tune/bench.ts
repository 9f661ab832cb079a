import { planFor } from '#core/workload/ordering/index.ts';
import type { KernelOperation, Operation, Plan } from '#core/workload/plan/model.ts';
import type { Workload } from '#core/workload/plan/workload.ts';
import type { RunOptions, Session } from '../../../backends/session.ts';
import { timedRun } from '../timed-run.ts';

export type KernelId = Pick<KernelOperation, 'program' | 'kernel'>;

/** The whole workload in order, so that a kernel has its real inputs and all that follows is checked. */
export class Bench {
  readonly plan: Plan;
  readonly launches: { place: number; operation: KernelOperation }[];

  constructor(
    private readonly session: Session,
    workload: Workload,
  ) {
    this.plan = planFor(workload, 'in-order');
    this.launches = this.plan.commands.flatMap(({ operation }, place) =>
      operation.type === 'kernel' ? [{ place, operation }] : [],
    );
  }

  launchesOf({ program, kernel }: KernelId): Bench['launches'] {
    return this.launches.filter(
      ({ operation }) => operation.program === program && operation.kernel === kernel,
    );
  }

  /** The plan with each kernel operation replaced. Commands that shared one still do. */
  variant(change: (operation: KernelOperation) => KernelOperation): Plan {
    const changed = new Map<Operation, Operation>();
    for (const { operation } of this.launches) {
      if (!changed.has(operation)) changed.set(operation, change(operation));
    }
    const commands = this.plan.commands.map((command) => ({
      ...command,
      operation: changed.get(command.operation) ?? command.operation,
    }));
    return { ...this.plan, commands };
  }

  /** Gives, for any kernel, the summed time of its launches in each repeat. */
  async run(plan: Plan, options: RunOptions): Promise<(kernel: KernelId) => number[]> {
    const prepared = this.session.prepare(plan);
    try {
      const timings = await timedRun(prepared, options);
      return (kernel) => {
        const places = this.launchesOf(kernel).map(({ place }) => place);
        return timings.map((timing) => timing.totalNs(places));
      };
    } finally {
      prepared.release();
    }
  }
}
