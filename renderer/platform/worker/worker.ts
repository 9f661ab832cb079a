/** The script of every worker. */
import { toFailure } from '#core/base/errors.ts';
import type { Outcome } from '#core/protocol/jobs/job.ts';
import type { Trace } from '#core/trace/model.ts';
import { connectionOver } from '../connection.ts';
import { release } from '../memory.ts';
import { TASKS, type TaskContext, type TaskName, type Update } from './tasks.ts';

export interface Order {
  task: TaskName;
  /** A `trace` of null is the one that came with the last order. */
  input: { trace?: Trace | null };
  main: MessagePort;
}
/** They share one channel, so that the outcome never overtakes an update. */
export type Report = { update: Update } | { outcome: Outcome<unknown> };

const send = (report: Report): void => postMessage(report);
let held: Trace | null = null;

onmessage = async ({ data: { task, input, main } }: MessageEvent<Order>) => {
  if (input.trace === null) input.trace = held;
  else if (input.trace) release(held);
  held = input.trace ?? null;
  const run = TASKS[task] as (input: object, context: TaskContext) => unknown;
  const context = { ...connectionOver(main), report: (update: Update) => send({ update }) };
  try {
    send({ outcome: { ok: true, result: await run(input, context) } });
  } catch (error) {
    send({ outcome: { ok: false, failure: toFailure(error) } });
  }
  main.close();
};
