/**
 * Mends the guesses that names suggest. It follows a few work-items through the kernel, and changes
 * one guess at a time for as long as that brings more of it to work and keeps it within bounds.
 */
import { sum } from 'd3';
import type { NDRange } from '../../trace/model.ts';
import type { Value } from '../dry-run/arithmetic.ts';
import { Interpreter, type Trial } from '../dry-run/interpreter.ts';
import type { Given } from '../dry-run/memories.ts';
import type { KernelOutline, Outline, Parameter } from '../dry-run/outline.ts';
import { Surveyor, type Survey, type Use } from '../dry-run/survey.ts';
import type { DeviceFacts } from '../file/scope.ts';
import { productOf } from '../file/sizes.ts';
import type { ArgumentInfo, KernelInfo } from '../program/model.ts';
import type { ParsedArgument } from './argument-syntax.ts';
import { guessValue, INDEX_RANGE, largestGuessBytes, withValues } from './guesses.ts';
import type { Launch } from './index-bound.ts';
import { movesFrom, type Choice, type Range } from './moves.ts';

export interface FitRequest {
  outline: Outline;
  outlined: KernelOutline;
  kernel: KernelInfo;
  device: DeviceFacts;
  /** The first guesses. Its numbers are only those that were typed. */
  launch: Launch;
  isTyped: { global: boolean; local: boolean };
  /** By name. A buffer's count is that of its elements, and infinite where it is left to be guessed. */
  typed: Map<string, { value?: ParsedArgument; count: number }>;
}

/** `range` is that of the whole numbers to fill it with. */
export type FittedUse = Use & { count: number; range?: Range };

/** Plain data, which can be kept. */
export interface Fit extends Omit<Launch, 'body'> {
  /** For each pointer that was seen in use. */
  uses: Map<string, FittedUse>;
  elementBytes: Map<string, number>;
  /** What may still go wrong. */
  doubt?: string;
  effort: number;
}

/** In loads, stores and turns followed. They bound the time, and unlike a clock give the same guesses everywhere. */
const EFFORT = { search: 400_000, sizes: 50_000 };
const SWEEPS = 4;
/** Above these a guessed run is no longer quick. */
const COMFORTABLE = { work: 2 ** 28, bytes: 2 ** 27 };
/** Fewer keep no device busy. */
const FEW_ITEMS = 4096;
/** What `random` gives a whole number. */
const PLAIN_RANGE: Range = [0, 99];

const bitsOver = (value: number, limit: number): number => Math.max(0, Math.log2(value / limit));

function rangeOfTyped(value: ParsedArgument | undefined): Given['range'] | undefined {
  if (value?.kind !== 'buffer') return undefined;
  const { contents = 'zeros' } = value.buffer;
  if (contents === 'iota') return contents;
  if (contents === 'zeros' || contents === 'ones') return contents === 'ones' ? [1, 1] : [0, 0];
  const isRange = typeof contents === 'object' && 'random' in contents;
  const numbers = (Array.isArray(contents) ? contents : isRange ? contents.random : null)?.map(
    Number,
  );
  return numbers ? [Math.min(...numbers), Math.max(...numbers)] : PLAIN_RANGE;
}

function valueOfTyped(value: ParsedArgument | undefined): Value {
  return value?.kind === 'value' && Array.isArray(value.value) ? value.value.map(Number) : NaN;
}

class Fitter {
  private readonly interpreter: Interpreter;
  private readonly surveyor: Surveyor;
  private readonly parameters: (Parameter & { info: ArgumentInfo })[];
  private readonly seed: Choice;
  private readonly seedNumbers: Map<string, number>;

  constructor(private readonly request: FitRequest) {
    const { outline, outlined, kernel, launch } = request;
    this.interpreter = new Interpreter(outline, outlined);
    this.surveyor = new Surveyor(outline, this.interpreter);
    this.parameters = outlined.parameters.map((each, at) => ({ ...each, info: kernel.args[at] }));
    this.seed = { range: launch.range, numbers: new Map(), ranges: new Map() };
    this.seedNumbers = this.launchOf(this.seed).numbers;
  }

  fit(): Fit {
    const choice = this.search();
    const survey = this.surveyor.surveyThoroughly(this.trialOf(choice), EFFORT.sizes);
    const uses = this.parameters.flatMap((parameter) => {
      const use = parameter.slot === null ? undefined : survey.uses.get(parameter.memory ?? NaN);
      const count = Math.ceil((use?.end ?? 0) / parameter.bytes);
      const range = choice.ranges.get(parameter.name) ?? this.firstRange(parameter);
      return use ? [[parameter.name, { ...use, count, range }] as const] : [];
    });
    const fault = survey.faults.at(0);
    const place = fault?.line ? `line ${fault.line}` : 'the kernel';
    const doubt = fault
      ? `With these values ${place} probably ${fault.what}.`
      : survey.isEndless
        ? 'With these values a loop may never end.'
        : undefined;
    const elementBytes = new Map(this.parameters.map(({ name, bytes }) => [name, bytes]));
    const { range, numbers, chosen } = this.launchOf(choice);
    const { effort } = this.interpreter;
    return { range, numbers, chosen, uses: new Map(uses), elementBytes, doubt, effort };
  }

  private search(): Choice {
    const { interpreter, request } = this;
    let best = this.judged(this.seed);
    const isWhole = best.survey.sitesPerItem >= 0.6 * interpreter.siteCount;
    if (isWhole && best.flaws === 0) return this.seed;
    const open = this.parameters.filter(({ name, integerBytes }) => {
      return integerBytes > 0 && !request.typed.has(name);
    });
    for (let sweep = 0, before; sweep < SWEEPS && before !== best; sweep++) {
      before = best;
      for (const alternatives of movesFrom(request, open, best.excess > 0)) {
        for (const choice of alternatives(best.choice, best.survey)) {
          if (interpreter.effort > EFFORT.search) return best.choice;
          const next = this.judged(choice, best.cost);
          if (next.cost < best.cost) best = next;
        }
      }
    }
    return best.choice;
  }

  /** One point is about what a factor of two in work or in memory is worth. */
  private judged(choice: Choice, toBeat = Infinity) {
    const trial = this.trialOf(choice);
    const survey = this.surveyor.survey(trial);
    const faults = survey.faults.length + Number(survey.isEndless);
    const bytes = sum(trial.given.keys(), (memory) => survey.uses.get(memory)?.end);
    const excess = bitsOver(survey.work, COMFORTABLE.work) + bitsOver(bytes, COMFORTABLE.bytes);
    const flaws =
      (faults > 0 ? 12 + 3 * Math.log2(faults) : 0) + (this.writes(survey) ? 0 : 10) + excess;
    const reach = 6 * Math.log1p(survey.sitesReached) + 4 * Math.log1p(survey.sitesPerItem);
    const cost = flaws - reach + this.distanceOf(choice);
    const { overlap = 0, gaps = 0 } = cost < toBeat ? this.surveyor.crowding(trial) : {};
    const crowding = overlap + 0.3 * gaps;
    return { choice, survey, excess, flaws: flaws + crowding, cost: cost + crowding };
  }

  private writes({ uses }: Survey): boolean {
    return this.parameters.some(({ info, memory }) => {
      if (info.kind === 'image') return info.access !== 'read';
      return info.kind === 'buffer' && uses.get(memory ?? NaN)?.isWritten;
    });
  }

  /** Where nothing else decides, what the names suggested stays. */
  private distanceOf({ range, numbers, ranges }: Choice): number {
    const first = this.seed.range;
    const changes = [...numbers].map(([name, valueIn]) => {
      const [from, to] = [this.seedNumbers.get(name) ?? 1, valueIn(range)];
      // A size of 0 or 1 keeps any index small, and makes nonsense of the kernel.
      const collapse = from > 16 ? 0.5 + 0.6 * bitsOver(17, to + 1) : 0;
      return 0.2 + collapse + 0.04 * Math.abs(Math.log2((to + 1) / (from + 1)));
    });
    const smaller = bitsOver(productOf(first.global), productOf(range.global));
    const tiny = Math.min(smaller, bitsOver(FEW_ITEMS, productOf(range.global)));
    const isOtherGroup = range.local?.join() !== first.local?.join();
    const [group, side] = [productOf(range.local ?? []), range.local?.at(1) ?? 8];
    const oddity = 0.4 * bitsOver(32, group) + bitsOver(group, 256) + 0.7 * bitsOver(8, side);
    const narrow = isOtherGroup ? 0.1 + oddity : 0;
    return sum(changes) + 0.25 * smaller + 0.4 * tiny + narrow + 0.5 * ranges.size;
  }

  private launchOf({ range, numbers }: Choice): Launch {
    const { kernel, launch } = this.request;
    const chosen = [...numbers].map(([name, valueIn]) => [name, valueIn(range)] as const);
    const known = new Map([...chosen, ...launch.numbers]);
    return { ...withValues(kernel, { ...launch, range, numbers: known }), chosen: new Map(chosen) };
  }

  private firstRange({ integerBytes }: Parameter): Range | undefined {
    return integerBytes > 1 ? INDEX_RANGE : undefined;
  }

  private trialOf(choice: Choice): Trial {
    const { typed, device } = this.request;
    const launch = this.launchOf(choice);
    const values = new Map<string, Value>();
    const given = new Map<number, Given>();
    const localCount = this.parameters.filter(({ info }) => info.kind === 'local').length;
    for (const parameter of this.parameters) {
      const { name, info, memory, bytes } = parameter;
      const own = typed.get(name);
      if (info.kind === 'value') {
        const lanes = own ? [] : guessValue(info, launch).split(',').map(Number);
        const isTypedNumber = this.request.launch.numbers.has(name);
        const value = own && !isTypedNumber ? valueOfTyped(own.value) : launch.numbers.get(name);
        values.set(name, lanes.length > 1 ? lanes : (value ?? NaN));
      } else if (memory !== null) {
        const room = largestGuessBytes(info, device) / (info.kind === 'local' ? localCount : 1);
        given.set(memory, {
          isGlobal: info.kind === 'buffer',
          mostBytes: own && own.count < Infinity ? own.count * bytes : room,
          range:
            rangeOfTyped(own?.value) ??
            choice.ranges.get(name) ??
            this.firstRange(parameter) ??
            PLAIN_RANGE,
        });
      }
    }
    const { global, local, offset }: NDRange = choice.range;
    return { global, local: local ?? global.map(() => 1), offset: offset ?? [], values, given };
  }
}

export function fitLaunch(request: FitRequest): Fit {
  return new Fitter(request).fit();
}

/** clang may have taken another side of an `#if` than the device's compiler, or read an older text. */
export function outlinedKernel(
  outline: Outline | undefined,
  kernel: KernelInfo,
): KernelOutline | undefined {
  const names = kernel.args.map(({ name }) => name).join();
  return outline?.kernels.find(
    ({ name, parameters }) =>
      name === kernel.name && parameters.map((each) => each.name).join() === names,
  );
}
