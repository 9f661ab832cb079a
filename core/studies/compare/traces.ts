import type { Analysis } from '../../analysis/model.ts';
import { isHostTimed } from '../../analysis/summary.ts';
import { inputError } from '../../base/errors.ts';
import { countOf } from '../../base/units.ts';
import { StatusCode, type Trace } from '../../trace/model.ts';
import { judge } from './judge.ts';
import type { Comparison, Contender } from './model.ts';

export interface ExplainedTrace {
  trace: Trace;
  analysis: Analysis;
}

export interface NamedTrace extends ExplainedTrace {
  name: string;
}

function contenderOf({ name, trace, analysis }: NamedTrace): Contender {
  if (analysis.elapsedNs === null)
    throw inputError(`${name} has no command with times, so there is nothing to compare.`);
  const incomplete = trace.commands.status.reduce(
    (count, status) => count + Number(status !== StatusCode.complete),
    0,
  );
  return {
    name,
    samplesNs: analysis.repeatsNs,
    outputsMatch: null,
    fault:
      incomplete > 0 ? `${countOf(incomplete, 'command')} failed or never finished.` : undefined,
  };
}

/** Each repeat in a trace is one sample. */
export function compareTraces(traces: NamedTrace[]): Comparison {
  const contenders = traces.map(contenderOf);
  const repeated = contenders.filter(({ samplesNs }) => samplesNs.length > 1).length;
  const hostTimed = traces.filter(({ trace }) => isHostTimed(trace)).map(({ name }) => name);
  const notes = [
    repeated < traces.length && 'A trace without repeats is one sample, and gets no interval.',
    repeated > 1 &&
      'The runs were not interleaved: an interval covers the spread of repeats, not a change in the machine between runs.',
    hostTimed.length > 0 && `Timed by the host’s clock: ${hostTimed.join(', ')}.`,
    'Traces hold no outputs, so none were compared.',
  ];
  return judge(
    contenders,
    notes.filter((note) => note !== false),
  );
}
