import { median } from '#core/base/quantiles.ts';
import { judge } from '#core/studies/compare/judge.ts';
import { ClscopeError, type Failure } from '#core/base/errors.ts';
import type { ArgumentValue, KernelOperation, Plan } from '#core/workload/plan/model.ts';
import type { ProgramInfo, ProgramSpec } from '#core/workload/program/model.ts';
import {
  failedTrial,
  type Configuration,
  type Gain,
  type Trial,
} from '#core/studies/tune/model.ts';
import { localSizesToTry, withDefines } from '#core/studies/tune/space.ts';
import { greatestCommonDivisor, productOf } from '#core/workload/file/sizes.ts';
import type { Session } from '../../../backends/session.ts';
import type { Deviations, Reference } from '../compare/reference.ts';
import type { Bench, KernelId } from './bench.ts';

export interface TunerSetting {
  session: Session;
  bench: Bench;
  reference: Reference;
  subject: KernelId;
  program: ProgramSpec;
  repeats: number;
  /** For each argument, whether it was guessed. A guessed `local` size follows the group's size. */
  guessed: readonly boolean[];
}

const VARIANT = 'clscope variant';
const CONFIRMING_ROUNDS = 11;

/** A failure in one line, which for a build is the compiler's first error. */
export function problemOf(error: unknown): string {
  if (!(error instanceof ClscopeError)) throw error;
  const { message, diagnostics }: Failure = error.failure;
  const first = diagnostics?.find(({ severity }) => severity === 'error');
  return first && !message.includes(first.message)
    ? `${message} Line ${first.line}: ${first.message}`
    : message;
}

/** Builds one variant of the program at a time, and tries local sizes on it. */
export class Tuner {
  constructor(private readonly setting: TunerSetting) {}

  build(defines: Configuration['defines']): Promise<ProgramInfo> {
    const { session, program } = this.setting;
    return session.build({
      ...program,
      name: VARIANT,
      options: withDefines(program.options, defines),
    });
  }

  /** Those that suit every launch of the kernel. */
  localSizesFor({ kernels, nonUniformWorkGroups }: ProgramInfo): Configuration['local'][] {
    const { session, bench, subject } = this.setting;
    const globals = bench.launchesOf(subject).map(({ operation }) => operation.range.global);
    const kernel = kernels.find(({ name }) => name === subject.kernel)?.limits;
    if (!kernel || globals.some(({ length }) => length !== globals[0].length)) return [null];
    const common = globals.reduce((a, b) =>
      a.map((size, axis) => greatestCommonDivisor(size, b[axis])),
    );
    return localSizesToTry(common, {
      kernel,
      device: session.devices[0],
      nonUniform: nonUniformWorkGroups,
    });
  }

  async attempt(configuration: Configuration): Promise<Trial> {
    const { bench, reference, subject, repeats } = this.setting;
    try {
      const timesOf = await bench.run(this.planFor(configuration), { warmUps: 1, repeats });
      const times = timesOf(subject);
      const deviations: Deviations = new Map();
      reference.noteRun(deviations);
      const problem = reference.faultOf(deviations, 'the present result') ?? null;
      return {
        ...configuration,
        status: problem === null ? 'ok' : 'wrong',
        medianNs: median(times),
        minNs: Math.min(...times),
        maxNs: Math.max(...times),
        problem,
      };
    } catch (error) {
      return failedTrial(configuration, problemOf(error));
    }
  }

  /** The fastest of many trials was partly lucky, so its gain is taken from new runs. */
  async confirm(best: Configuration): Promise<Gain | null> {
    const { bench, subject } = this.setting;
    await this.build(best.defines);
    const contenders = [bench.plan, this.planFor(best)].map((plan) => ({
      plan,
      samplesNs: [] as number[],
    }));
    for (let round = 0; round < CONFIRMING_ROUNDS; round++) {
      for (const { plan, samplesNs } of round % 2 ? contenders.toReversed() : contenders) {
        const timesOf = await bench.run(plan, { warmUps: round === 0 ? 1 : 0 });
        samplesNs.push(...timesOf(subject));
      }
    }
    const { results } = judge(
      contenders.map(({ samplesNs }) => ({ name: '', samplesNs, outputsMatch: true })),
    );
    const { ratio, ratioLow, ratioHigh, verdict } = results[1];
    if (ratio === null) return null;
    return {
      ratio,
      ratioLow,
      ratioHigh,
      verdict: verdict === 'faster' || verdict === 'slower' ? verdict : 'unclear',
    };
  }

  private planFor({ local }: Configuration): Plan {
    const { bench, subject } = this.setting;
    return bench.variant((operation) => {
      if (operation.program !== subject.program) return operation;
      if (operation.kernel !== subject.kernel) return { ...operation, program: VARIANT };
      const range = { ...operation.range, local: local ?? undefined };
      return { ...operation, program: VARIANT, range, args: this.argumentsFor(operation, local) };
    });
  }

  private argumentsFor(
    { args, range }: KernelOperation,
    local: Configuration['local'],
  ): ArgumentValue[] {
    if (!range.local || !local) return args;
    const growth = productOf(local) / productOf(range.local);
    return args.map((arg, place) =>
      arg.kind === 'local' && this.setting.guessed[place]
        ? { ...arg, bytes: Math.ceil(arg.bytes * growth) }
        : arg,
    );
  }
}
