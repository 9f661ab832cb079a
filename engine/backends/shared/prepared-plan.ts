import { setTimeout as delay } from 'node:timers/promises';
import { ClscopeError, inputError } from '#core/base/errors.ts';
import type { Operation, Plan } from '#core/workload/plan/model.ts';
import { groupSizeProblem } from '#core/workload/program/range-rules.ts';
import type { Description } from '#core/capture/events.ts';
import {
  addon,
  AFTER_ENQUEUE,
  COLLECTION_MODES,
  type CommandColumns,
  type Handle,
  type NativeBatch,
} from './addon.ts';
import { isCallFailure, type CallFailure } from './call-failure.ts';
import { isNvidiaOpenCl } from './nvidia.ts';
import { kernelOf, limitsOf, type Resources } from './operations.ts';
import { captureEvents, describePlan } from './plan-capture.ts';
import type { PlanDriver } from './plan-driver.ts';
import type { PreparedPlan, RunOptions } from '../session.ts';

type UserEvent = Extract<Operation, { type: 'user' }>;

const BATCH_INTERVAL_MS = 25;
/** Each batch wakes three processes and is drawn, which slows a flood of launches on a CPU device. */
const FLOOD = { commandsPerMs: 10, intervalMs: 250, settlingMs: 250 };

const WARM_UP_WARNING = {
  code: 'warm-up',
  message: 'This is the untimed warm-up, in which the driver may still be compiling kernels.',
};

/** The plan's distinct operations, each with the device that first runs it. */
function tabulate({ commands, queues }: Plan) {
  const indices = new Map<Operation, number>();
  const devices: number[] = [];
  const waitCount = commands.reduce((sum, { waitsFor }) => sum + waitsFor.length, 0);
  const columns: CommandColumns = {
    operation: new Uint32Array(commands.length),
    queue: new Int32Array(commands.length),
    after: new Uint8Array(commands.length),
    waitsFor: { starts: new Uint32Array(commands.length + 1), values: new Uint32Array(waitCount) },
  };
  let waits = 0;
  commands.forEach(({ operation, queue, then, waitsFor }, row) => {
    let index = indices.get(operation);
    if (index === undefined) {
      index = devices.push(queues.at(queue)?.device ?? 0) - 1;
      indices.set(operation, index);
    }
    columns.operation[row] = index;
    columns.queue[row] = queue;
    columns.after[row] = AFTER_ENQUEUE.indexOf(then);
    for (const awaited of waitsFor) columns.waitsFor.values[waits++] = awaited;
    columns.waitsFor.starts[row + 1] = waits;
  });
  return { operations: [...indices.keys()], devices, columns };
}

function checkQueues({ queues }: Plan, { devices }: Resources): void {
  if (queues.some(({ device }) => device >= devices.length)) {
    throw inputError(`A queue is on a device beyond the ${devices.length} that were opened.`);
  }
}

export class NativePreparedPlan implements PreparedPlan {
  private readonly handle: Handle<'plan'>;
  private readonly operations: Operation[];
  private readonly columns: CommandColumns;
  private readonly description: Description;

  constructor(
    plan: Plan,
    private readonly driver: PlanDriver,
  ) {
    checkQueues(plan, driver.resources);
    const { operations, devices, columns } = tabulate(plan);
    this.operations = operations;
    this.columns = columns;
    try {
      const created = driver.create(plan, {
        hostMemory: plan.hostMemory,
        queues: plan.queues,
        operations: operations.map((operation, index) => ({ operation, device: devices[index] })),
        commands: columns,
        hostActions: plan.hostActions ?? [],
      });
      this.handle = created.handle;
      this.description = describePlan(plan, operations, created, driver);
    } catch (error) {
      throw isCallFailure(error) ? this.explain(error) : error;
    }
  }

  async run({
    warmUps = 0,
    captureWarmUps,
    repeats = 1,
    restore = true,
    onCapture,
  }: RunOptions = {}): Promise<{ elapsedNs: number[] }> {
    const failing = this.failingEvent();
    if (failing) {
      // What a failed event leaves of a context is up to the driver, so there is no second run.
      await this.stream({ repeats: 1, restore, isWarmUp: false, onCapture });
      throw new ClscopeError({
        kind: 'opencl',
        message: `The user event "${failing.name}" was set to ${failing.status}, so the commands that wait for it failed.`,
      });
    }
    if (warmUps > 0) {
      await this.stream({
        repeats: warmUps,
        restore,
        isWarmUp: true,
        onCapture: captureWarmUps ? onCapture : undefined,
      });
    }
    if (repeats < 1) return { elapsedNs: [] };
    const elapsedNs = await this.stream({ repeats, restore, isWarmUp: false, onCapture });
    if (repeats > 1) onCapture?.({ kind: 'describe', meta: { repeatsNs: elapsedNs } });
    return { elapsedNs };
  }

  release(): void {
    addon().release(this.handle);
  }

  private async stream(options: {
    repeats: number;
    restore: boolean;
    isWarmUp: boolean;
    onCapture: RunOptions['onCapture'];
  }): Promise<number[]> {
    const { repeats, restore, isWarmUp, onCapture } = options;
    const collection = COLLECTION_MODES.indexOf(this.driver.collectionFor(Boolean(onCapture)));
    const output = isWarmUp ? this.driver.warmUpOutput : undefined;
    const run = addon().startRun(this.handle, { repeats, restore, output, collection });
    const ended = run.elapsedNs.then(
      () => true,
      () => true,
    );
    let failure: CallFailure | undefined;
    try {
      onCapture?.({
        ...this.description,
        hostOrigin: run.origin,
        warnings: [...this.driver.warnings, ...(isWarmUp ? [WARM_UP_WARNING] : [])],
        meta: { ...this.description.meta, recordedAt: new Date().toISOString() },
      });
      let intervalMs = BATCH_INTERVAL_MS;
      let flooded = false;
      for (let enqueued = 0, isLast = false; !isLast;) {
        isLast = await orFalseAfter(intervalMs, ended);
        const batch = addon().takeBatch(run.log);
        if (onCapture)
          captureEvents(batch, this.columns, enqueued).forEach((event) => onCapture(event));
        enqueued += batch.callStart.length;
        const rate = Math.max(batch.callStart.length, batch.finished.command.length) / intervalMs;
        intervalMs = rate > FLOOD.commandsPerMs ? FLOOD.intervalMs : BATCH_INTERVAL_MS;
        flooded ||= rate > FLOOD.commandsPerMs;
        failure ??= this.firstFailure(batch);
      }
      const elapsedNs = Array.from(await run.elapsedNs);
      // The timed run should not share the cores with the drawing of the warm-up's last batch.
      if (isWarmUp && onCapture && flooded) await delay(FLOOD.settlingMs);
      if (failure) throw this.explain(failure);
      return elapsedNs;
    } catch (error) {
      // Once a command has failed, the calls after it are refused through no fault of their own.
      throw isCallFailure(error) ? this.explain(failure ?? error) : error;
    } finally {
      await ended;
      addon().release(run.log);
    }
  }

  /** A command that the driver accepted and then failed, where no user event was meant to. */
  private firstFailure({ finished }: NativeBatch): CallFailure | undefined {
    const row = finished.status.findIndex((status) => status < 0);
    if (row < 0 || this.failingEvent()) return undefined;
    const failure = { call: 'Execution', status: finished.status[row] };
    // After a fault NVIDIA gives that status to every command, whether it was to blame or not.
    if (isNvidiaOpenCl(this.driver.resources.devices[0])) return failure;
    const operation = this.columns.operation[finished.command[row] % this.columns.operation.length];
    return { ...failure, operation };
  }

  private failingEvent(): UserEvent | undefined {
    return this.operations.find(
      (operation): operation is UserEvent => operation.type === 'user' && operation.status < 0,
    );
  }

  private explain(failure: CallFailure): ClscopeError {
    const { callError, callNames, resources } = this.driver;
    if (failure.operation === undefined) return callError(failure);
    const operation = this.operations[failure.operation];
    const subject = `${operation.type} "${operation.name}"`;
    if (operation.type !== 'kernel') return callError(failure, subject);
    const { devices, programs } = resources;
    if (failure.argument !== undefined) {
      const { name } = kernelOf(operation, programs).args[failure.argument];
      return callError(failure, `argument "${name}" of ${subject}`);
    }
    const error = callError(failure, subject);
    const tooLarge =
      failure.call === callNames.launch &&
      groupSizeProblem(operation.range, limitsOf(operation, devices[0], programs));
    return tooLarge ? inputError(`${error.message} ${tooLarge.message}`, tooLarge.hint) : error;
  }
}

async function orFalseAfter(milliseconds: number, promise: Promise<boolean>): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<boolean>(
    (resolve) => (timer = setTimeout(resolve, milliseconds, false)),
  );
  return Promise.race([promise, timeout]).finally(() => clearTimeout(timer));
}
