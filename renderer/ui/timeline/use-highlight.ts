import { useMemo } from 'react';
import type { Lanes, Spans } from '#core/trace/lanes.ts';
import { highlightOf, type Highlight } from '#core/timeline/subset.ts';
import type { Trace } from '#core/trace/model.ts';
import { useAnswer } from '../host.ts';
import type { InputOf } from '../../platform/worker/tasks.ts';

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
    return { question: { trace, given: [lanes, rows, calls, spans] } as InputOf<'highlight'> };
  }, [trace, commandLanes, callLanes, spans, rows, calls]);
  const { answer } = useAnswer('highlight', question ?? null);
  return highlight ?? answer ?? null;
}
