/** How components reach what lies outside them. The shell provides the model as their host. */
import {
  createContext,
  use,
  useDeferredValue,
  useEffect,
  useState,
  useSyncExternalStore,
} from 'react';
import { useShallow } from 'zustand/shallow';
import type { Failure } from '#core/base/errors.ts';
import type { RequestOf } from '#core/protocol/app/service.ts';
import type { Api } from '../platform/connection.ts';
import type { RunTask } from '../platform/worker/client.ts';
import type { AnswerOf, InputOf, TaskName } from '../platform/worker/tasks.ts';

/** What a picture says below itself: what was measured, and what puts it in doubt. */
export interface Caption {
  subject: string;
  warnings: string[];
}

/** What the save dialog offers. */
export type Destination = Omit<RequestOf<'chooseSavePath'>, 'inputs'>;

export interface Host {
  /** Of the run that is shown. */
  readonly caption: Caption;
  /** Asks where, and has `write` write there, unless that would replace an input. */
  exportTo(destination: Destination, write: (path: string) => Promise<unknown>): Promise<void>;
  api: Api;
  runTask: RunTask;
  changes: { subscribe: (listener: () => void) => () => void };
  notices: {
    show(notice: { tone: 'success'; message: string }): unknown;
    reportFailure(failure: Failure): void;
    attempt(work: Promise<unknown>): void;
  };
  commands: {
    run(id: string): void;
    offer(actions: Partial<Record<string, () => unknown>>): () => void;
  };
}

export const HostContext = createContext<Host | null>(null);

export function useHost(): Host {
  const host = use(HostContext);
  if (!host) throw new Error('This component needs a host above it.');
  return host;
}

/** Renders again when `read` gives another value, so it must not make a new object each time. */
export function useModel<Value>(read: () => Value): Value {
  const value = useSyncExternalStore(useHost().changes.subscribe, read);
  // React keeps the render before the last, and a closed run's trace with it, until one more.
  useDeferredValue((value as { id?: unknown } | null)?.id);
  return value;
}

/** For a list or a record that `read` puts together: it counts as the same while its parts do. */
export function useModelParts<Value>(read: () => Value): Value {
  const readParts = useShallow(read);
  return useModel(() => readParts(null));
}

interface Answered<Task extends TaskName, Input> {
  input: Input;
  answer?: AnswerOf<Task>;
  failure?: Failure;
}

/** An answer lives as long as its input. An input is given to one task only. */
const answers = new WeakMap<object, unknown>();

/**
 * A worker's answer for an input that keeps its identity. `last` may be for an earlier input,
 * and lets a view stand still until the next one comes. Leaving the view cancels the work.
 */
export function useAnswer<Task extends TaskName, Input extends InputOf<Task>>(
  task: Task,
  input: Input | null,
): Partial<Answered<Task, Input>> & { last: Answered<Task, Input> | null } {
  const { runTask, notices } = useHost();
  const [last, setLast] = useState<Answered<Task, Input> | null>(null);
  if (!input && last) setLast(null);
  useEffect(() => {
    if (!input || answers.has(input)) return undefined;
    const asking = new AbortController();
    void runTask(task, input, { signal: asking.signal }).then((outcome) => {
      if (asking.signal.aborted) return;
      if (!outcome.ok && outcome.failure.kind === 'internal')
        notices.reportFailure(outcome.failure);
      const answered = outcome.ok
        ? { input, answer: outcome.result }
        : { input, failure: outcome.failure };
      answers.set(input, answered);
      setLast(answered);
    });
    return () => asking.abort();
  }, [runTask, notices, task, input]);
  const current = input && (answers.get(input) as Answered<Task, Input> | undefined);
  return { ...current, last: current ?? last };
}
