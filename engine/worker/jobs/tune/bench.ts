import { planFor } from '#core/workload/ordering/index.ts';
import type { KernelOperation, Plan } from '#core/workload/plan/model.ts';
import type { Workload } from '#core/workload/plan/workload.ts';
import type { PreparedPlan, RunOptions, Session } from '../../../backends/session.ts';
import { timedRun } from '../timed-run.ts';

export type KernelId = Pick<KernelOperation, 'program' | 'kernel'>;
/** Gives the summed time of a kernel's launches in each repeat. Null stands for all kernels. */
export type Times = (kernel: KernelId | null) => number[];

export function isLaunchOf({ program, kernel }: KernelId, operation: KernelId): boolean {
  return operation.program === program && operation.kernel === kernel;
}

/** The whole workload in order, so that a kernel has its real inputs and all that follows is checked. */
export class Bench {
  readonly launches: { place: number; operation: KernelOperation }[];
  private readonly plan: Plan;

  /** `change` replaces each kernel operation. Commands that shared one still do. */
  constructor(
    private readonly session: Session,
    readonly workload: Workload,
    change = (operation: KernelOperation) => operation,
  ) {
    const plan = planFor(workload, 'in-order');
    this.launches = plan.commands.flatMap(({ operation }, place) =>
      operation.type === 'kernel' ? [{ place, operation }] : [],
    );
    const distinct = new Set(this.launches.map(({ operation }) => operation));
    const changed = new Map(Array.from(distinct, (operation) => [operation, change(operation)]));
    const commands = plan.commands.map((command) => {
      const operation = command.operation.type === 'kernel' && changed.get(command.operation);
      return operation ? { ...command, operation } : command;
    });
    this.plan = { ...plan, commands };
  }

  launchesOf(kernel: KernelId | null): Bench['launches'] {
    return this.launches.filter(({ operation }) => !kernel || isLaunchOf(kernel, operation));
  }

  /** Prepares the plan once, for as many runs as `work` makes. */
  async use<Result>(
    work: (run: (options: RunOptions) => Promise<Times>) => Promise<Result>,
  ): Promise<Result> {
    const prepared = this.session.prepare(this.plan);
    try {
      return await work((options) => this.time(prepared, options));
    } finally {
      prepared.release();
    }
  }

  private async time(prepared: PreparedPlan, options: RunOptions): Promise<Times> {
    const timings = await timedRun(prepared, options);
    return (kernel) => {
      const places = this.launchesOf(kernel).map(({ place }) => place);
      return timings.map((timing) => timing.totalNs(places));
    };
  }
}
