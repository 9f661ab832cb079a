import { range } from 'd3';
import { inputError } from '../../base/errors.ts';
import type { Operation, PlanQueue } from '../plan/model.ts';
import { splitEvenly } from './chunks.ts';
import type { Environment } from './environment.ts';
import { inField } from './field-error.ts';
import { checkLoopLimits, refuseAbove } from './forecast.ts';
import { WORKLOAD_LIMITS } from '../plan/limits.ts';
import type { MemoryTable } from './memories.ts';
import type { StatedHostAction, Step } from '../plan/workload.ts';
import { OpenMaps } from './open-maps.ts';
import { delayOf, keyOf, operationOf } from './operations.ts';
import { isHostStep, type ChunksStep, type CommandStep, type HostStep } from './schema.ts';
import type { LoopStep, Quantity, WrittenStep } from './schema.ts';
import { Scope } from './scope.ts';
import { suggest } from '../../base/suggest.ts';

export interface Expansion {
  environment: Environment;
  memories: MemoryTable;
  queues: PlanQueue[];
  deviceCount: number;
}

export function deviceIndex(written: Quantity, scope: Scope, deviceCount: number): number {
  const device = scope.whole(written, 0);
  if (device < deviceCount) return device;
  throw inputError(
    `There is no device ${device}.`,
    `Add "devices": ${device + 1} to the workload.`,
  );
}

function downloads(operation: Operation): boolean {
  return operation.type === 'read' || (operation.type === 'map' && operation.access !== 'write');
}

/** Unrolls loops and chunks into a flat list of steps. */
export class StepExpander {
  readonly steps: Step[] = [];
  readonly hostActions: StatedHostAction[] = [];
  private readonly expansion: Expansion;
  private readonly maps: OpenMaps;
  private readonly operations = new Map<string, Operation>();
  private readonly latestNamed = new Map<string, number>();
  private readonly blocksMade = new Map<string, number>();
  private emptyTurns = 0;
  private alwaysAwaited = 0;

  constructor(expansion: Expansion) {
    this.expansion = expansion;
    this.maps = new OpenMaps(expansion.memories.byName);
  }

  expandAll(steps: WrittenStep[], scope: Scope): void {
    checkLoopLimits(steps, scope, (step, inner) =>
      operationOf(step, { ...this.expansion, scope: inner }),
    );
    this.expand(steps, scope);
    inField('steps', () => {
      this.maps.requireNone();
      if (this.steps.length === 0) throw inputError('The loops leave no step to run.');
    });
  }

  private expand(steps: WrittenStep[], scope: Scope): void {
    inField('steps', () =>
      steps.forEach((step, index) =>
        inField(index, () => {
          if ('repeat' in step) this.loop(step, scope);
          else if ('chunks' in step) this.chunks(step, scope);
          else if (isHostStep(step)) this.host(step, scope);
          else this.command(step, scope);
        }),
      ),
    );
  }

  private loop(loop: LoopStep, outer: Scope): void {
    const turns = inField('repeat', () => outer.whole(loop.repeat, 0));
    refuseAbove(WORKLOAD_LIMITS.steps, turns, 'steps');
    const scope = new Scope(outer);
    let counterUsed = false;

    for (let turn = 0; turn < turns; turn++) {
      if (loop.as) {
        scope.define(loop.as, () => {
          counterUsed = true;
          return turn;
        });
      }
      const before = this.steps.length;
      this.expand(loop.steps, scope);
      const added = this.steps.length - before;
      if (added === 0) this.emptyTurns++;
      // Where every turn is alike, the first one tells the total.
      const coming = counterUsed ? 0 : Math.max(added, 1) * (turns - turn - 1);
      refuseAbove(WORKLOAD_LIMITS.steps, this.steps.length + this.emptyTurns + coming, 'steps');
    }
  }

  private chunks(block: ChunksStep, outer: Scope): void {
    const { memories } = this.expansion;
    const { split = [], buffers = {} } = block;
    const chunks = inField('chunks', () => outer.whole(block.chunks, 1));
    refuseAbove(WORKLOAD_LIMITS.memories, chunks, 'chunks');
    const wholes = inField('split', () =>
      split.map((name, index) => inField(index, () => outer.memory(name))),
    );
    const partOf = inField('split', () => splitEvenly(wholes, chunks));

    for (let chunk = 0; chunk < chunks; chunk++) {
      const scope = new Scope(outer);
      if (block.as) scope.define(block.as, chunk);
      wholes.forEach((memory, index) => {
        const part = inField('split', () =>
          memories.subBuffer({ memory, range: partOf(memory, chunk) }),
        );
        scope.defineMemory(split[index], part);
      });
      inField('buffers', () => memories.declareBuffers(buffers, scope, this.nextSuffix(buffers)));
      const before = this.steps.length;
      this.expand(block.steps, scope);
      if (this.steps.length === before) this.emptyTurns++;
      refuseAbove(WORKLOAD_LIMITS.steps, this.steps.length + this.emptyTurns, 'steps');
    }
  }

  /** `.0`, `.1`… counting on where a loop, or another block, has made buffers of these names. */
  private nextSuffix(buffers: object): string {
    const names = Object.keys(buffers);
    const number = Math.max(0, ...names.map((name) => this.blocksMade.get(name) ?? 0));
    for (const name of names) this.blocksMade.set(name, number + 1);
    return `.${number}`;
  }

  private command(written: CommandStep, scope: Scope): void {
    const { memories, environment } = this.expansion;
    const stated = scope.operationOf(written, () =>
      this.shared(operationOf(written, { scope, memories, environment })),
    );
    const followed = this.maps.follow(stated);
    const operation = followed === stated ? stated : this.shared(followed);
    const step: Step =
      'user' in written ? { operation, device: 0 } : this.place(written, operation, scope);
    if ('site' in written) step.site = written.site;
    this.latestNamed.set(operation.name, this.steps.push(step) - 1);
  }

  private host(written: HostStep, scope: Scope): void {
    const after = this.steps.length;
    refuseAbove(WORKLOAD_LIMITS.distinctSteps, this.hostActions.length + 1, 'steps of the host');
    if ('hostMs' in written) {
      const busyNs = inField('hostMs', () => delayOf(written.hostMs, scope));
      return void this.hostActions.push({ after, waitsFor: [], needs: [], busyNs });
    }
    const waitsFor = inField('wait', () => this.stepsNamed(written.wait, scope));
    const isNeeded = inField('needed', () => scope.number(written.needed ?? 1) !== 0);
    const needs = written.always
      ? range(this.alwaysAwaited, after)
      : waitsFor.filter((index) => isNeeded && downloads(this.steps[index].operation));
    if (written.always) this.alwaysAwaited = after;
    this.hostActions.push({ after, waitsFor, needs, busyNs: 0, site: written.site });
  }

  private shared(operation: Operation): Operation {
    const key = keyOf(operation);
    const known = this.operations.get(key);
    if (known) return known;
    this.operations.set(key, operation);
    refuseAbove(WORKLOAD_LIMITS.distinctSteps, this.operations.size, 'steps that differ');
    return operation;
  }

  private place(
    written: Exclude<CommandStep, { user: string }>,
    operation: Operation,
    scope: Scope,
  ): Step {
    const { queues, deviceCount } = this.expansion;
    const { device: writtenDevice, queue: queueName, waitFor, then } = written;
    const queue =
      queueName === undefined
        ? undefined
        : inField('queue', () => this.queueNamed(scope.text(queueName)));
    let device = queue === undefined ? 0 : queues[queue].device;
    if (writtenDevice !== undefined) {
      device = inField('device', () => {
        const stated = deviceIndex(writtenDevice, scope, deviceCount);
        if (queue === undefined || stated === device) return stated;
        throw inputError(`The step's queue is on device ${device}.`);
      });
    }
    if (queue === undefined && queues.length > 1) this.requireOneQueue(device);
    if (queue === undefined && waitFor === undefined && !then) return { operation, device };

    const waitsFor = inField('waitFor', () => this.stepsNamed(waitFor ?? [], scope));
    return { operation, device, placement: { queue, waitsFor, then } };
  }

  /** The order of keys means nothing, so among several queues none is the first. */
  private requireOneQueue(device: number): void {
    const choices = this.expansion.queues.filter((queue) => queue.device === device);
    if (choices.length < 2) return;
    const hint = suggest(
      '',
      choices.flatMap((queue) => queue.name ?? []),
    );
    throw inputError('There are several queues, so this step needs a "queue".', hint);
  }

  private queueNamed(name: string): number {
    const { queues } = this.expansion;
    const index = queues.findIndex((queue) => queue.name === name);
    if (index >= 0) return index;
    const hint = suggest(
      name,
      queues.flatMap((queue) => queue.name ?? []),
    );
    throw inputError(`There is no queue "${name}".`, hint ?? `Add "queues": {"${name}": {}}.`);
  }

  private stepsNamed(names: string | string[], scope: Scope): number[] {
    const steps = [names]
      .flat()
      .map((name, index) => inField(index, () => this.stepNamed(scope.text(name))));
    return [...new Set(steps)];
  }

  private stepNamed(name: string): number {
    const step = this.latestNamed.get(name);
    if (step !== undefined) return step;
    throw inputError(`No earlier step is named "${name}".`, suggest(name, this.latestNamed.keys()));
  }
}
