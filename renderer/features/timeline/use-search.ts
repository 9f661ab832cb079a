import { useMemo } from 'react';
import type { SearchResult } from '#core/timeline/search.ts';
import type { Trace } from '#core/trace/model.ts';
import { searchRun } from '../../platform/worker/client.ts';
import { useTimelineOptions } from './options.ts';
import { useAnswer } from './use-answer.ts';

export interface Search {
  /** Null while there is no query, or no answer yet. */
  matches: SearchResult | null;
  pending: boolean;
}

export function useSearch(trace: Trace): Search {
  const query = useTimelineOptions((options) => options.query.trim());
  const { answer, current } = useAnswer(
    useMemo(() => {
      if (query === '') return null;
      return async (signal: AbortSignal) => ({
        trace,
        matches: await searchRun(trace, query, signal),
      });
    }, [trace, query]),
  );
  // While a run grows, the matches in its last snapshot stand in for a moment.
  const stillFits =
    answer !== null &&
    answer.trace.commands.count <= trace.commands.count &&
    answer.trace.hostCalls.count <= trace.hostCalls.count;
  return { matches: stillFits ? answer.matches : null, pending: query !== '' && !current };
}
