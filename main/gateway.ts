/** The one way in from the page: every message is checked here before any handler sees it. */
import * as z from 'zod';
import {
  CALLS,
  envelope,
  STREAMS,
  type CallName,
  type CheckedRequestOf,
  type Envelope,
  type Reply,
  type ResultOf,
  type StreamName,
} from '#core/protocol/app/service.ts';
import { inputError, toFailure } from '#core/base/errors.ts';

type Answer<Result> = Result extends undefined ? unknown : Result;

/** The signal aborts when the connection closes, or for a stream when its reader closes it. */
export type Service = {
  [Name in CallName]: (
    request: CheckedRequestOf<Name>,
    signal: AbortSignal,
  ) => Answer<ResultOf<Name>> | Promise<Answer<ResultOf<Name>>>;
} & {
  [Name in StreamName]: (
    request: CheckedRequestOf<Name>,
    signal: AbortSignal,
  ) => AsyncGenerator<ResultOf<Name>>;
};

export interface Port {
  on(event: 'message', listener: (message: { data: unknown }) => void): unknown;
  on(event: 'close', listener: () => void): unknown;
  postMessage(reply: Reply): void;
  start(): void;
}

export function checked<Value>(schema: z.ZodType<Value>, value: unknown, what: string): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw inputError(`The ${what} is not valid.`, z.prettifyError(parsed.error));
}

const addressed = z.object({ id: z.int() });

export function servePort(port: Port, service: Service): void {
  const connection = new AbortController();
  const streams = new Map<number, { items: AsyncGenerator; reader: AbortController }>();

  function close(id: number): void {
    const stream = streams.get(id);
    streams.delete(id);
    stream?.reader.abort();
    stream?.items.return(undefined).catch(console.error);
  }

  function handle(message: Envelope): unknown {
    const { id } = message;
    switch (message.kind) {
      case 'call': {
        const request = checked<unknown>(CALLS[message.name].request, message.request, 'request');
        return service[message.name](request as never, connection.signal);
      }
      case 'open': {
        const request = checked<unknown>(STREAMS[message.name].request, message.request, 'request');
        close(id);
        const reader = new AbortController();
        const items: AsyncGenerator = service[message.name](request as never, reader.signal);
        streams.set(id, { items, reader });
        return items.next();
      }
      case 'next':
        return streams.get(id)?.items.next() ?? { done: true };
      case 'close':
        close(id);
        return { done: true };
    }
  }

  async function answer(data: unknown): Promise<void> {
    const id = addressed.safeParse(data).data?.id;
    if (id === undefined) return;
    try {
      const result = await handle(checked(envelope, data, 'message'));
      port.postMessage({ id, outcome: { ok: true, result } });
    } catch (error) {
      port.postMessage({ id, outcome: { ok: false, failure: toFailure(error) } });
    }
  }

  port.on('message', ({ data }) => void answer(data));
  port.on('close', () => {
    connection.abort();
    [...streams.keys()].forEach(close);
  });
  port.start();
}
