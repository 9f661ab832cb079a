import { useMemo } from 'react';
import type { Lanes, Spans } from '#core/trace/lanes.ts';
import { highlightOf, type Highlight } from '#core/timeline/subset.ts';
import type { Trace } from '#core/trace/model.ts';
import { highlightIn } from '../../platform/worker/client.ts';
import { useAnswer } from './use-answer.ts';

export interface Lit {
  rows: ArrayLike<number>;
  calls?: ArrayLike<number>;
}

/** Up to this many take a few milliseconds, which is less than a trip to the worker. */
const MOST_IN_WINDOW = 50_000;
const NO_CALLS: number[] = [];

export function useHighlight(
  trace: Trace,
  commandLanes: Lanes,
  callLanes: Lanes,
  spans: Spans,
  lit: Lit | null | undefined,
): Highlight | null {
  const { rows, calls = NO_CALLS } = lit ?? {};
  const { highlight, question } = useMemo(() => {
    if (!rows) return {};
    const lanes = { commands: commandLanes, calls: callLanes };
    if (rows.length + calls.length <= MOST_IN_WINDOW)
      return { highlight: highlightOf(trace, lanes, rows, calls, spans) };
    return {
      question: (signal: AbortSignal) => highlightIn(trace, [lanes, rows, calls, spans], signal),
    };
  }, [trace, commandLanes, callLanes, spans, rows, calls]);
  const { answer, current } = useAnswer(question ?? null);
  return highlight ?? (current ? answer : null);
}
