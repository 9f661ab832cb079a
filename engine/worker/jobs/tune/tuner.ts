import { ClscopeError, type Failure } from '#core/base/errors.ts';
import { median } from '#core/base/quantiles.ts';
import type { Trial } from '#core/studies/tune/model.ts';
import type { Original } from './original.ts';
import type { Fault } from './outputs.ts';
import type { Variant, Variants } from './variants.ts';

/** After its first and its second timed run, one this many times as slow as the best is dropped. */
const HOPELESS = [4, 2];
const CONFIRMING_ROUNDS = 11;

export interface Contender {
  samplesNs: number[];
  fault: Fault | null;
}

/** A failure in one line, which for a build is the compiler's first error. */
export function problemOf(error: unknown): string {
  if (!(error instanceof ClscopeError)) throw error;
  const { message, diagnostics }: Failure = error.failure;
  const first = diagnostics?.find(({ severity }) => severity === 'error');
  return first && !message.includes(first.message)
    ? `${message} Line ${first.line}: ${first.message}`
    : message;
}

/** Times configurations, and checks what they leave. */
export class Tuner {
  constructor(
    private readonly original: Original,
    private readonly variants: Variants,
    private readonly repeats: number,
  ) {}

  /** `bestNs` is the time to beat. The output is checked after the first run and after the last. */
  async attempt({ configuration, bench }: Variant, bestNs = Infinity): Promise<Trial> {
    const { outputs, timed } = this.original;
    await this.variants.allocateFor(bench.workload);
    return bench.use(async (run) => {
      const times = (await run({ warmUps: 1 }))(timed);
      let fault = await outputs.faultOf(bench.workload);
      const isHopeless = () =>
        Math.min(...times) > bestNs * (HOPELESS.at(times.length - 1) ?? Infinity);
      // The time of one that a flag made wrong is still wanted, for the user to weigh.
      const isWorthTiming = !fault || (configuration.flags.length > 0 && fault.error !== undefined);
      while (isWorthTiming && times.length < this.repeats && !isHopeless()) {
        const repeats = times.length < HOPELESS.length ? 1 : this.repeats - times.length;
        times.push(...(await run({ repeats }))(timed));
      }
      if (times.length > 1) fault ??= await outputs.faultOf(bench.workload);
      return {
        ...configuration,
        status: fault ? 'wrong' : 'ok',
        medianNs: median(times),
        minNs: Math.min(...times),
        maxNs: Math.max(...times),
        problem: null,
        runs: times.length,
        ...fault,
      };
    });
  }

  /** Throws if the target as it stands no longer runs: a fault can leave a driver refusing everything. */
  async checkHealth(): Promise<void> {
    const { bench } = this.original;
    await this.variants.allocateFor(bench.workload);
    await bench.use((run) => run({}));
  }

  /** New runs of the target as it stands, which comes first, and of the others, in turns. */
  async inTurns(others: Variant[]): Promise<Contender[]> {
    const { outputs, timed, bench: present } = this.original;
    const contenders = [present, ...others.map(({ bench }) => bench)].map((bench) => ({
      bench,
      samplesNs: [] as number[],
      fault: null as Fault | null,
    }));
    for (let round = 0; round < CONFIRMING_ROUNDS; round++) {
      for (const contender of round % 2 ? contenders.toReversed() : contenders) {
        const { bench, samplesNs } = contender;
        await this.variants.allocateFor(bench.workload);
        // Buffers may have been made anew for it, and their first use is slow.
        const warmUps = Number(round === 0 || this.original.movesSizes);
        samplesNs.push(...(await bench.use((run) => run({ warmUps })))(timed));
        if (bench !== present) contender.fault ??= await outputs.faultOf(bench.workload);
      }
    }
    return contenders;
  }
}
