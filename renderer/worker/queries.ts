/** A worker that holds one trace and answers questions about it. */
import { expose } from 'comlink';
import { distributionOf } from '#core/timeline/distribution.ts';
import { searchTrace } from '#core/timeline/search.ts';
import type { CommandType, Trace } from '#core/trace/model.ts';
import { release } from '../platform/memory.ts';

let held: Trace;

const queries = {
  hold(trace: Trace): void {
    release(held);
    held = trace;
  },
  search: (query: string) => searchTrace(held, query),
  distribution: (name: number, type: CommandType) => distributionOf(held, name, type),
};
export type Queries = typeof queries;

expose(queries);
