/**
 * Refuses loops that pass a limit before they are unrolled, which for a million different steps
 * takes gigabytes. Each count here is a lower bound, so unrolling checks the limits again.
 */
import { ClscopeError, inputError } from '../../base/errors.ts';
import { formatCount } from '../../base/units.ts';
import { WORKLOAD_LIMITS } from '../plan/limits.ts';
import type { Operation } from '../plan/model.ts';
import { inField } from './field-error.ts';
import {
  isHostStep,
  type CommandStep,
  type LoopStep,
  type Quantity,
  type WrittenStep,
} from './schema.ts';
import { Scope } from './scope.ts';

export function refuseAbove(limit: number, count: number, things: string): void {
  if (count <= limit) return;
  throw inputError(`This makes more than ${formatCount(limit)} ${things}, which is the limit.`);
}

/** Any other fault is left for the unrolling to report. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof ClscopeError) return undefined;
    throw error;
  }
}

/** One piece of a step's arithmetic. */
type Probe = (scope: Scope) => number | string;

/** Notes the arithmetic that is worked out in it. */
class ProbingScope extends Scope {
  readonly probes: Probe[] = [];
  private isInText = false;

  override number(quantity: Quantity): number {
    if (!this.isInText) this.probes.push((scope) => scope.number(quantity));
    return super.number(quantity);
  }

  /** Two numbers can make one text in two ways, as 1 and 11 do, so the text itself counts. */
  override text(template: string): string {
    if (!/\}.*\{/.test(template)) return super.text(template);
    this.probes.push((scope) => scope.text(template));
    this.isInText = true;
    const text = super.text(template);
    this.isInText = false;
    return text;
  }
}

interface Variants {
  /** Steps of different families never make the same operation. */
  family: string;
  /** Only those that use a loop's counter. */
  probes: Probe[];
  seen: Set<number | string>;
}

class Forecast {
  /** By the loop's depth: whether its counter has been read. */
  private readonly countersRead: boolean[] = [];
  private readonly variants = new Map<CommandStep, Variants | undefined>();
  private readonly mostOfFamily = new Map<string, number>();
  private distinct = 0;

  constructor(private readonly workOut: (step: CommandStep, scope: Scope) => Operation) {}

  /** Counts the steps, and shows each command to `visit`. Chunks are passed over. */
  walk(
    steps: WrittenStep[],
    scope: Scope,
    visit?: (step: CommandStep, scope: Scope) => void,
  ): number {
    return inField('steps', () =>
      steps.reduce(
        (total, step, index) =>
          inField(index, () => {
            if ('chunks' in step) return total;
            if (!('repeat' in step) && !isHostStep(step)) visit?.(step, scope);
            total += 'repeat' in step ? this.loop(step, scope, visit) : 1;
            refuseAbove(WORKLOAD_LIMITS.steps, total, 'steps');
            return total;
          }),
        0,
      ),
    );
  }

  private loop(loop: LoopStep, outer: Scope, visit: Parameters<Forecast['walk']>[2]): number {
    const turns = attempt(() => outer.whole(loop.repeat, 0)) ?? 0;
    refuseAbove(WORKLOAD_LIMITS.steps, turns, 'steps');
    const scope = new Scope(outer);
    const depth = this.countersRead.push(false) - 1;
    let [turn, total] = [0, 0];
    if (loop.as) {
      scope.define(loop.as, () => {
        this.countersRead[depth] = true;
        return turn;
      });
    }
    while (turn < turns) {
      const each = Math.max(1, this.walk(loop.steps, scope, visit));
      // Where no step has asked for the counter, the turns to come are like this one.
      const alike = this.countersRead[depth] ? 1 : turns - turn;
      turn += alike;
      total += each * alike;
      refuseAbove(WORKLOAD_LIMITS.steps, total, 'steps');
    }
    this.countersRead.pop();
    return total;
  }

  countVariant(step: CommandStep, scope: Scope): void {
    if (!this.variants.has(step))
      this.variants.set(
        step,
        attempt(() => this.variantsOf(step, scope)),
      );
    const variants = this.variants.get(step);
    if (!variants) return;
    const { family, probes, seen } = variants;
    const values = attempt(() => probes.map((probe) => probe(scope))) ?? [''];
    seen.add(values.length === 1 ? values[0] : values.join());
    if (seen.size <= (this.mostOfFamily.get(family) ?? 0)) return;
    this.mostOfFamily.set(family, seen.size);
    refuseAbove(WORKLOAD_LIMITS.distinctSteps, ++this.distinct, 'steps that differ');
  }

  private variantsOf(step: CommandStep, scope: Scope): Variants {
    const probing = new ProbingScope(scope);
    const { type, name } = this.workOut(step, probing);
    const { countersRead } = this;
    const readBefore = [...countersRead];
    const probes = probing.probes.filter((probe) => {
      countersRead.fill(false);
      probe(scope);
      return countersRead.includes(true);
    });
    readBefore.forEach((wasRead, depth) => (countersRead[depth] = wasRead));
    return { family: `${type} ${name.replace(/[\d.+-]/g, '')}`, probes, seen: new Set() };
  }
}

export function checkLoopLimits(
  steps: WrittenStep[],
  scope: Scope,
  workOut: (step: CommandStep, scope: Scope) => Operation,
): void {
  const forecast = new Forecast(workOut);
  if (forecast.walk(steps, scope) > WORKLOAD_LIMITS.distinctSteps)
    forecast.walk(steps, scope, (step, inner) => forecast.countVariant(step, inner));
}
