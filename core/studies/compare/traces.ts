import type { Analysis } from '../../analysis/model.ts';
import { isHostTimed } from '../../analysis/blind-spots.ts';
import { durationsOf } from '../../analysis/phases/iterations.ts';
import { inputError } from '../../base/errors.ts';
import { countOf, formatCount } from '../../base/units.ts';
import { StatusCode, type Trace, TypeCode } from '../../trace/model.ts';
import { describeChanges, isBeforeAndAfter } from './before-and-after.ts';
import { judge, withoutCrownForBefore } from './judge.ts';
import type { Comparison, Contender } from './model.ts';

export interface ExplainedTrace {
  trace: Trace;
  analysis: Analysis;
}

export interface NamedTrace extends ExplainedTrace {
  name: string;
  /** The run was stopped or broke off, which its trace may not show. */
  stopped?: boolean;
  /** Why its output is known to be wrong, as by an expectation that failed. */
  wrong?: string;
}

/** Steady states compare by the iteration, however many each has. */
function isSteady({ meta }: Trace): boolean {
  return meta.part?.range === 'steady';
}

function contenderOf({ name, trace, analysis, stopped, wrong }: NamedTrace): Contender {
  const lacks = [...(stopped ? ['The run did not reach its end.'] : []), ...analysis.partial];
  const failed = trace.commands.status.reduce(
    (count, status) => count + Number(status === StatusCode.failed),
    0,
  );
  const contender = {
    name,
    samplesNs:
      isSteady(trace) && analysis.iterations
        ? [...durationsOf(analysis.iterations, 0)]
        : analysis.repeatsNs,
    outputsMatch: null,
    warnings: trace.warnings,
  };
  if (analysis.elapsedNs === null && !stopped)
    throw inputError(
      `${name} has no command with times, so there is nothing to compare.`,
      trace.warnings.map(({ message }) => message).join(' ') || undefined,
    );
  if (lacks.length > 0) return { ...contender, partial: true, fault: lacks.join(' ') };
  const fault = wrong ?? trace.warnings.find(({ code }) => code === 'wrong-output')?.message;
  if (fault) return { ...contender, fault };
  return failed > 0 ? { ...contender, fault: `${countOf(failed, 'command')} failed.` } : contender;
}

function devicesOf({ trace }: NamedTrace): string {
  const used = trace.devices.filter(({ id }) => trace.queues.some(({ device }) => device === id));
  return [...new Set(used.map(({ name }) => name))].sort().join(' and ');
}

function driversOf({ trace }: NamedTrace): string {
  return [...new Set(trace.devices.flatMap(({ driver }) => driver ?? []))].sort().join(' and ');
}

function launchesOf({ trace, analysis }: NamedTrace): string {
  const count = trace.commands.type.reduce(
    (sum, type) => sum + Number(type === TypeCode.kernel),
    0,
  );
  const samples = (isSteady(trace) && analysis.iterations?.count) || analysis.repeatsNs.length;
  return formatCount(Math.round(count / Math.max(1, samples)));
}

/** A sentence where the traces that tell a fact disagree on it. */
function difference(lead: string, traces: NamedTrace[], factOf: (run: NamedTrace) => string) {
  const facts = traces.map((run) => [run.name, factOf(run)]).filter(([, fact]) => fact !== '');
  const differ = facts.some(([, fact]) => fact !== facts[0][1]);
  return differ && `${lead}: ${facts.map(([name, fact]) => `${fact} for ${name}`).join(', ')}.`;
}

/** Two runs with one name are told apart by their dates, or else by their order. */
function asBeforeAndAfter(runs: NamedTrace[]): { traces: NamedTrace[]; before: number } {
  if (runs[0].name !== runs[1].name) return { traces: runs, before: 0 };
  const [first, second] = runs.map(({ trace }) => Date.parse(trace.meta.recordedAt ?? ''));
  const before = second < first ? 1 : 0;
  const traces = runs.map((run, at) => ({ ...run, name: at === before ? 'Before' : 'After' }));
  return { traces, before };
}

/**
 * Each repeat in a trace is one sample. For two runs of the same kernels, `changesBetween` can add what
 * traces do not tell, such as an edit of the source. It is given the indices of the two.
 */
export function compareTraces(
  runs: NamedTrace[],
  changesBetween?: (before: number, after: number) => string[],
): Comparison {
  const beforeAndAfter = isBeforeAndAfter(runs);
  const { traces, before } = beforeAndAfter ? asBeforeAndAfter(runs) : { traces: runs, before: 0 };
  const contenders = traces.map(contenderOf);
  const whole = traces.filter((_, index) => !contenders[index].partial);
  const repeated = contenders.filter(({ samplesNs }) => samplesNs.length > 1).length;
  const hostTimed = traces.filter(({ trace }) => isHostTimed(trace)).map(({ name }) => name);
  const cautions = [
    beforeAndAfter &&
      describeChanges(
        runs[before].trace,
        runs[1 - before].trace,
        changesBetween?.(before, 1 - before),
      ),
    difference('The ranges differ', traces, ({ trace }) => trace.meta.part?.range ?? 'all'),
    difference('The devices differ', traces, devicesOf) ||
      difference('The drivers differ', traces, driversOf),
    difference('The number of kernel launches differs', whole, launchesOf),
    hostTimed.length > 0 && `Timed by the host’s clock, and so rough: ${hostTimed.join(', ')}.`,
  ];
  const notes = [
    traces.some(({ trace }) => isSteady(trace)) &&
      'Each iteration of a steady state is one sample.',
    repeated < traces.length && 'A trace without repeats is one sample, and gets no interval.',
    repeated > 1 &&
      'The runs were not interleaved: an interval covers the spread of repeats, not a change in the machine between runs.',
    'Traces hold no outputs, so none were compared.',
  ].filter((note) => note !== false);
  const comparison = judge(contenders, notes, before);
  return {
    ...(beforeAndAfter ? withoutCrownForBefore(comparison, before) : comparison),
    cautions: cautions.filter((text) => text !== false),
  };
}
