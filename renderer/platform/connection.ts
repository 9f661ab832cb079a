import { CHANNELS } from '#core/protocol/app/channels.ts';
import type {
  CallName,
  Envelope,
  Reply,
  RequestOf,
  ResultOf,
  StreamName,
} from '#core/protocol/app/service.ts';
import { ClscopeError } from '#core/base/errors.ts';
import type { Outcome } from '#core/protocol/jobs/job.ts';

export type Api = {
  [Name in CallName]: (
    ...request: RequestOf<Name> extends undefined ? [] : [RequestOf<Name>]
  ) => Promise<ResultOf<Name>>;
};

export interface Connection {
  api: Api;
  /** The signal ends a stream that is waiting for its next item. */
  stream<Name extends StreamName>(
    name: Name,
    request: RequestOf<Name>,
    signal?: AbortSignal,
  ): AsyncGenerator<ResultOf<Name>>;
}

/** A new line to the main process, by way of the preload script. */
export function openPort(): MessagePort {
  const { port1, port2 } = new MessageChannel();
  window.postMessage(CHANNELS.connect, location.origin, [port2]);
  return port1;
}

/** The main process undoes all that a connection began as soon as its port closes. */
export function connectionOver(port: MessagePort): Connection {
  const waiting = new Map<number, (outcome: Outcome<unknown>) => void>();
  let lastId = 0;

  port.onmessage = ({ data }: MessageEvent<Reply>) => {
    waiting.get(data.id)?.(data.outcome);
    waiting.delete(data.id);
  };

  async function ask<Result>(message: Envelope): Promise<Result> {
    const outcome = await new Promise<Outcome<unknown>>((resolve) => {
      port.postMessage(message);
      waiting.set(message.id, resolve);
    });
    if (!outcome.ok) throw new ClscopeError(outcome.failure);
    return outcome.result as Result;
  }

  return {
    api: new Proxy({} as Api, {
      get: (_, name: CallName) => (request: unknown) =>
        ask({ kind: 'call', id: ++lastId, name, request }),
    }),

    async *stream(name, request, signal) {
      signal?.throwIfAborted();
      type Step = IteratorResult<ResultOf<typeof name>>;
      const id = ++lastId;
      const close = (): void => port.postMessage({ kind: 'close', id } satisfies Envelope);
      signal?.addEventListener('abort', close);
      try {
        let step = await ask<Step>({ kind: 'open', id, name, request });
        while (!step.done) {
          // Asked for early, so that the main process prepares it while this one is used.
          const next = ask<Step>({ kind: 'next', id });
          next.catch(() => undefined);
          yield step.value;
          step = await next;
        }
      } finally {
        signal?.removeEventListener('abort', close);
        close();
      }
    },
  };
}
