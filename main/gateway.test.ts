import { EventEmitter } from 'node:events';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { CALLS, STREAMS, type Reply } from '#core/protocol/app/service.ts';
import { servePort, type Service } from './gateway.ts';

class TestPort extends EventEmitter {
  start(): void {}

  postMessage(reply: Reply): void {
    this.emit(`reply ${reply.id}`, reply.outcome);
  }

  ask(data: { id: number; [field: string]: unknown }): Promise<Reply['outcome']> {
    return new Promise((resolve) =>
      this.once(`reply ${data.id}`, resolve).emit('message', { data }),
    );
  }
}

function serve(service: Partial<Service>): TestPort {
  const port = new TestPort();
  servePort(port, service as Service);
  return port;
}

test.each([
  { name: 'readText', request: { path: 5 } },
  { name: 'readText', request: { path: '/a', flag: 'w' } },
  { name: 'readText' },
  { name: 'constructor', request: {} },
  { name: '__proto__', request: {} },
  { name: 'readFile', request: { path: '/a' } },
  { name: 'forgetRun', request: { id: '../../settings.json' } },
])('refuses the call %j before any handler sees it', async (message) => {
  const handler = vi.fn();
  const port = serve({ readText: handler, readFile: handler, forgetRun: handler });
  expect(await port.ask({ kind: 'call', id: 1, ...message })).toMatchObject({
    ok: false,
    failure: { kind: 'input' },
  });
  expect(handler).not.toHaveBeenCalled();
});

test('goes on serving after any rubbish', async () => {
  const port = serve({ readText: ({ path }) => `text of ${path}` });
  const names = [...Object.keys(CALLS), ...Object.keys(STREAMS)];
  const nearMiss = fc.record({
    kind: fc.constantFrom('call', 'open', 'next', 'close'),
    id: fc.nat(3),
    name: fc.constantFrom(...names),
    request: fc.anything(),
  });
  for (const data of fc.sample(fc.oneof(fc.anything(), nearMiss), { seed: 1, numRuns: 1000 })) {
    port.emit('message', { data });
  }
  expect(
    await port.ask({ kind: 'call', id: 9, name: 'readText', request: { path: '/a' } }),
  ).toEqual({ ok: true, result: 'text of /a' });
});

test('a stream runs no further than it is read, and ends with its port', async () => {
  let made = 0;
  let ended = false;
  const port = serve({
    async *watchFile() {
      try {
        for (;;) yield (made++, null);
      } finally {
        ended = true;
      }
    },
  });
  await port.ask({ kind: 'open', id: 1, name: 'watchFile', request: { path: '/a' } });
  await port.ask({ kind: 'next', id: 1 });
  expect({ made, ended }).toEqual({ made: 2, ended: false });
  port.emit('close');
  await vi.waitFor(() => expect({ made, ended }).toEqual({ made: 2, ended: true }));
});
