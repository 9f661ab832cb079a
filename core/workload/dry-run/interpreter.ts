/** Follows single work-items through an outline. Each step becomes a function, once. */
import { isFloatingPoint } from '../program/layout.ts';
import {
  eachLane,
  firstLane,
  FUNCTIONS,
  laneOf,
  operationOf,
  WRAP,
  type Value,
} from './arithmetic.ts';
import { runLoop, type Flow, type Run } from './loops.ts';
import { addressOf, Memories, type Given, type Touch } from './memories.ts';
import type { KernelOutline, Outline, Step } from './outline.ts';

export interface Trial {
  global: number[];
  local: number[];
  offset: number[];
  /** By parameter, for those that are no pointers. */
  values: ReadonlyMap<string, Value>;
  /** By memory. */
  given: ReadonlyMap<number, Given>;
}

/** Thrown where one work-item has had its share of the time. */
const TOO_LONG = new Error();
const MOST_EFFORT_PER_ITEM = 10_000;
const EFFORT_OF_A_START = 8;
const EFFORT_OF_AN_OPERATION = 0.25;

export class Interpreter implements Flow {
  readonly slots: Value[];
  memories: Memories;
  leaving: Flow['leaving'] = null;
  /** Loads, stores and turns of the present work-item, those that were skipped included. */
  work = 0;
  /** Those that were really followed, in all. */
  effort = 0;
  /** Of the functions that have been entered. */
  siteCount = 0;
  plainTurns = 0;
  isEndless = false;
  private effortLimit = Infinity;
  private returned: Value = NaN;
  private trial!: Trial;
  private item: number[] = [];
  private readonly bodies: (Run | undefined)[] = [];
  private readonly setup: Run;

  constructor(
    private readonly outline: Outline,
    private readonly kernel: KernelOutline,
  ) {
    this.slots = new Array<Value>(outline.slotCount).fill(NaN);
    this.memories = new Memories(outline, new Map());
    this.setup = this.compile(outline.setup);
    this.siteCount = 0;
  }

  begin(trial: Trial, plainTurns: number): void {
    Object.assign(this, { trial, plainTurns, isEndless: false, effortLimit: Infinity });
    this.memories = new Memories(this.outline, trial.given);
    this.slots.fill(NaN);
    this.leaving = null;
    this.setup();
  }

  /** `item` is the global id, less the offset. */
  follow(item: number[], draw: Memories['draw']): Map<number, Touch> {
    const { memories, slots, trial } = this;
    memories.beginItem(draw);
    this.item = item;
    this.work = 0;
    this.effortLimit = this.effort + MOST_EFFORT_PER_ITEM;
    for (const { name, slot, memory } of this.kernel.parameters) {
      const value = trial.values.get(name) ?? NaN;
      if (slot !== null) slots[slot] = memory === null ? value : addressOf(memory);
      else if (memory !== null) memories.fill(memory, value);
    }
    this.leaving = null;
    this.effort += EFFORT_OF_A_START;
    try {
      this.call(this.kernel.body);
    } catch (error) {
      if (error !== TOO_LONG) throw error;
    }
    return memories.touches;
  }

  spend(): void {
    this.work++;
    if (++this.effort > this.effortLimit) throw TOO_LONG;
  }

  private call(body: number): Value {
    this.spend();
    (this.bodies[body] ??= this.compile(this.outline.bodies[body]))();
    this.leaving = null;
    return this.returned;
  }

  /** A branch on an unknown value goes one way for some data, and the other way for the rest. */
  private holds(value: Value): boolean {
    const test = firstLane(value);
    return Number.isNaN(test) ? this.memories.draw !== 'least' : test !== 0;
  }

  private query(name: string): ((dimension: number) => number) | undefined {
    const size = (of: 'global' | 'local', at: number) => this.trial[of].at(at) ?? 1;
    const id = (at: number) => this.item.at(at) ?? 0;
    const offset = (at: number) => this.trial.offset.at(at) ?? 0;
    const queries: Partial<Record<string, (at: number) => number>> = {
      get_global_id: (at) => id(at) + offset(at),
      get_local_id: (at) => id(at) % size('local', at),
      get_group_id: (at) => Math.floor(id(at) / size('local', at)),
      get_global_size: (at) => size('global', at),
      get_local_size: (at) => size('local', at),
      get_enqueued_local_size: (at) => size('local', at),
      get_num_groups: (at) => Math.ceil(size('global', at) / size('local', at)),
      get_global_offset: offset,
      get_work_dim: () => this.trial.global.length,
      get_global_linear_id: () => id(0) + size('global', 0) * (id(1) + size('global', 1) * id(2)),
      get_image_width: () => size('global', 0),
      get_image_height: () => size('global', 1),
    };
    return queries[name];
  }

  private compile(step: Step): Run {
    const { slots } = this;
    const compile = (inner: Step): Run => this.compile(inner);
    switch (step.is) {
      case 'number':
      case 'address': {
        const value = step.is === 'number' ? step.value : addressOf(step.memory);
        return () => value;
      }
      case 'get': {
        const { slot } = step;
        return () => slots[slot];
      }
      case 'set': {
        const [{ slot, lanes }, value] = [step, compile(step.value)];
        if (!lanes) return () => (slots[slot] = value());
        return () => {
          const [part, whole] = [value(), slots[slot]];
          const length = Math.max(4, ...lanes.map((lane) => lane + 1), [whole].flat().length);
          slots[slot] = Array.from({ length }, (_, lane) =>
            lanes.includes(lane) ? laneOf(part, lanes.indexOf(lane)) : laneOf(whole, lane),
          );
          return part;
        };
      }
      case 'vector': {
        const parts = step.parts.map(compile);
        return () => (parts.length > 0 ? parts.flatMap((part) => part()) : 0);
      }
      case 'lanes': {
        const [{ lanes }, of] = [step, compile(step.of)];
        return () => {
          const whole = of();
          return lanes.length > 1
            ? lanes.map((lane) => laneOf(whole, lane))
            : laneOf(whole, lanes[0]);
        };
      }
      case 'element': {
        const [at, by, { bytes }] = [compile(step.at), compile(step.by), step];
        return () => firstLane(at()) + firstLane(by()) * bytes;
      }
      case 'binary':
        return this.binary(step);
      case 'cast': {
        const [of, wrap] = [compile(step.of), WRAP[step.scalar]];
        return () => {
          const value = of();
          return typeof value === 'number' ? wrap(value) : value.map(wrap);
        };
      }
      case 'access': {
        this.siteCount++;
        const [at, value, count] = [step.at, step.value, step.count].map(
          (part) => part && compile(part),
        );
        return () => {
          this.spend();
          const stored = value?.();
          const address = firstLane(at?.() ?? NaN);
          return this.memories.access(step.site, address, firstLane(count?.() ?? 1), stored);
        };
      }
      case 'builtin': {
        const args = step.args.map(compile);
        const work = this.query(step.name) ?? FUNCTIONS.get(step.name) ?? (() => NaN);
        const [only] = args;
        if (step.name.startsWith('get_') && args.length === 1) return () => work(firstLane(only()));
        return () =>
          eachLane(
            work,
            args.map((arg) => arg()),
          );
      }
      case 'call':
        return () => this.call(step.body);
      case 'all': {
        const steps = step.steps.map(compile);
        return () => {
          let value: Value = NaN;
          for (let at = 0; at < steps.length && !this.leaving; at++) value = steps[at]();
          return value;
        };
      }
      case 'if': {
        const [test, then, otherwise] = [step.test, step.then, step.otherwise].map(compile);
        return () => (this.holds(test()) ? then() : otherwise());
      }
      case 'switch': {
        const [of, parts] = [compile(step.of), step.parts.map((part) => compile(part.step))];
        const labels = step.parts.map(({ label }) => label);
        return () => {
          const chosen = labels.indexOf(firstLane(of()));
          let at = chosen < 0 ? labels.indexOf('default') : chosen;
          for (; at >= 0 && at < parts.length && !this.leaving; at++) parts[at]();
          if (this.leaving === 'break') this.leaving = null;
          return NaN;
        };
      }
      case 'loop': {
        const [test, body, next] = [step.test, step.body, step.next].map(compile);
        const isUntil = step.test.is === 'binary' && step.test.operator === '!=';
        const gap = isUntil
          ? compile({ ...step.test, operator: '-', scalar: 'long' } as Step)
          : undefined;
        const loop = { ...step, test, body, next, gap };
        return () => runLoop(loop, this);
      }
      case 'leave': {
        const value = step.value && compile(step.value);
        return () => {
          if (value) this.returned = value();
          this.leaving = step.how;
          return NaN;
        };
      }
    }
  }

  private binary({ operator, scalar, ...sides }: Extract<Step, { is: 'binary' }>): Run {
    const [left, right] = [this.compile(sides.left), this.compile(sides.right)];
    const work = operationOf(operator, scalar);
    const divides = (operator === '/' || operator === '%') && !isFloatingPoint(scalar);
    return () => {
      const a = left();
      const b = right();
      this.effort += EFFORT_OF_AN_OPERATION;
      if (divides && b === 0) {
        this.memories.fault(null, 'divides by zero');
        return NaN;
      }
      return typeof a === 'number' && typeof b === 'number' ? work(a, b) : eachLane(work, [a, b]);
    };
  }
}
