/** A worker that holds one trace and answers questions about it. */
import { expose } from 'comlink';
import { distributionOf } from '#core/timeline/distribution.ts';
import { searchTrace } from '#core/timeline/search.ts';
import { highlightOf } from '#core/timeline/subset.ts';
import type { CommandType, Trace } from '#core/trace/model.ts';
import { release } from '../memory.ts';

export type HighlightArguments =
  Parameters<typeof highlightOf> extends [unknown, ...infer Rest] ? Rest : never;

let held: Trace;

const queries = {
  hold(trace: Trace): void {
    release(held);
    held = trace;
  },
  search: (query: string) => searchTrace(held, query),
  distribution: (name: number, type: CommandType) => distributionOf(held, name, type),
  highlight: (...given: HighlightArguments) => highlightOf(held, ...given),
};
export type Queries = typeof queries;

expose(queries);
