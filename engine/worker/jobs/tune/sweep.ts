import { availableParallelism } from 'node:os';
import { min } from 'd3';
import { ClscopeError } from '#core/base/errors.ts';
import type { TuneEvent } from '#core/protocol/jobs/tune.ts';
import type { Budget } from '#core/studies/tune/budget.ts';
import type { Course } from '#core/studies/tune/course.ts';
import {
  failedTrial,
  identityOf,
  type Configuration,
  type Skipped,
  type Trial,
} from '#core/studies/tune/model.ts';
import { describeConfiguration } from '#core/studies/tune/wording.ts';
import type { CommonEvent } from '#core/protocol/jobs/job.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import type { ProgramInfo } from '#core/workload/program/model.ts';
import { problemOf, type Tuner } from './tuner.ts';
import type { Variants } from './variants.ts';

/** Some drivers take many seconds over a build, however short the kernel. */
export const LEAST_LIMIT_SECONDS = 30;

export interface SweepSetting {
  course: Course;
  budget: Budget;
  variants: Variants;
  tuner: Tuner;
  emit(event: TuneEvent | CommonEvent): void;
  limitSeconds: number;
  /** A local size that the user named and the device refuses is a failure, and is not passed over. */
  areLocalsAsked: boolean;
  /** What is said of a program that does not build, since it fails at every local size alike. */
  presentLocal: Configuration['local'];
  buildsAhead: boolean;
}

/** Only a card with its own memory and clock is timed alike whatever the processor does meanwhile. */
export function mayBuildAhead({ type, unifiedMemory, trueTimestamps }: DeviceInfo): boolean {
  return type === 'gpu' && !unifiedMemory && trueTimestamps && availableParallelism() > 2;
}

function overriddenMacros(programs: ProgramInfo[], { defines }: Configuration): string[] {
  return Object.keys(defines)
    .filter((name) => programs.some(({ log }) => new RegExp(`\\b${name}\\b.*redefined`).test(log)))
    .map(
      (name) =>
        `The source defines ${name} itself, so its -D values change nothing. Put #ifndef ${name} around that line.`,
    );
}

/** Tries configurations, one after the other, until none is left or the budget is spent. */
export class Sweep {
  readonly trials: Trial[] = [];
  readonly skipped: Skipped[] = [];
  readonly notes = new Set<string>();
  /** Taken from the course already, and being built. */
  private ahead: { configuration: Configuration; built: Promise<unknown> } | undefined;
  private hasTimed = false;

  constructor(private readonly setting: SweepSetting) {}

  /** Takes over what was done before this engine started, as far as it lies in the space. */
  adopt(done: { trials: Trial[]; skipped: Skipped[] }): void {
    const { course } = this.setting;
    for (const trial of done.trials) if (course.note(trial)) this.keep(trial);
    for (const each of done.skipped) if (course.note(each)) this.skipped.push(each);
  }

  record(trial: Trial): void {
    this.setting.course.note(trial);
    this.keep(trial);
    this.setting.emit({ kind: 'trial', trial });
  }

  async run(): Promise<'whole' | 'budget'> {
    const { course, budget, emit } = this.setting;
    for (;;) {
      const { ahead } = this;
      const configuration = ahead?.configuration ?? course.take(budget.isEnding);
      this.ahead = undefined;
      if (!configuration) return 'whole';
      if (budget.isSpent) {
        await ahead?.built;
        return 'budget';
      }
      const label = `Trying ${describeConfiguration(configuration)}`;
      emit({ kind: 'progress', label, done: budget.shareDone(course.covered), total: 1 });
      await this.try(configuration);
    }
  }

  private keep(trial: Trial): void {
    const isSame = (other: Trial) => identityOf(other) === identityOf(trial);
    const at = trial.status === 'wrong' ? this.trials.findIndex(isSame) : -1;
    if (at >= 0) this.trials.splice(at, 1);
    this.trials.push(trial);
  }

  private count(trial: Trial): void {
    this.setting.budget.noteTrial();
    this.record(trial);
  }

  private async try(configuration: Configuration): Promise<void> {
    const { variants, tuner, emit, limitSeconds, presentLocal } = this.setting;
    const building = { ...configuration, local: presentLocal };
    emit({
      kind: 'trying',
      configuration: building,
      isBuild: true,
      isAlone: true,
      limitSeconds: Math.max(limitSeconds, LEAST_LIMIT_SECONDS),
    });
    try {
      const programs = await variants.build(configuration);
      for (const note of overriddenMacros(programs, configuration)) this.notes.add(note);
    } catch (error) {
      return this.count({ ...failedTrial(building, problemOf(error)), unbuilt: true });
    }

    let launched = configuration;
    try {
      const variant = await variants.make(configuration);
      launched = variant.configuration;
      this.buildAhead();
      emit({
        kind: 'trying',
        configuration: launched,
        isBuild: false,
        isAlone: !this.ahead,
        limitSeconds,
      });
      const bestNs = min(this.trials, ({ status, medianNs }) =>
        status === 'ok' ? medianNs : null,
      );
      this.count(await tuner.attempt(variant, bestNs));
      this.hasTimed = true;
    } catch (error) {
      await this.noteRefusal(launched, error);
    }
  }

  /** An engine's first trial runs alone, so that a crash in it can have no other cause. */
  private buildAhead(): void {
    const { course, budget, variants, buildsAhead } = this.setting;
    const configuration = buildsAhead && this.hasTimed && !budget.isEnding && course.takeOfSpace();
    // A failure is kept with the build, and is told when its turn comes.
    if (configuration)
      this.ahead = { configuration, built: variants.build(configuration).catch(() => undefined) };
  }

  private async noteRefusal(configuration: Configuration, error: unknown): Promise<void> {
    const { course, tuner, emit, areLocalsAsked } = this.setting;
    const problem = problemOf(error);
    const kind = error instanceof ClscopeError && error.failure.kind;
    if (kind === 'input' && !areLocalsAsked) {
      const skipped = { ...configuration, problem };
      course.note(skipped);
      this.skipped.push(skipped);
      return emit({ kind: 'skipped', skipped });
    }
    this.count(failedTrial(configuration, problem));
    if (kind === 'opencl') await tuner.checkHealth();
  }
}
