import { PassThrough, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { GarbledError, MARK, SilenceError, Wire } from './wire.ts';

async function bytesOf(message) {
  const output = new PassThrough();
  void new Wire(new PassThrough(), output).send(message);
  return buffer(output.end());
}

async function heard(chunks) {
  const messages = [];
  for await (const each of new Wire(Readable.from(chunks), new PassThrough()).messages(60_000))
    messages.push(each);
  return messages;
}

test('messages come whole through any noise between them, however they are cut up', async () => {
  const messages = [{ text: `\n${MARK}frame 3\n` }, { bytes: Uint8Array.of(0, 10, 255) }];
  const frames = await Promise.all(messages.map(bytesOf));
  const noise = fc.oneof(fc.uint8Array(), fc.constant(Buffer.from(MARK.slice(0, -3))));
  await fc.assert(
    fc.asyncProperty(noise, noise, fc.integer({ min: 1, max: 40 }), async (a, b, size) => {
      const all = Buffer.concat([a, frames[0], b, frames[1], a]);
      const chunks = Array.from({ length: Math.ceil(all.length / size) }, (_, at) =>
        all.subarray(at * size, (at + 1) * size),
      );
      expect(await heard(chunks)).toEqual(messages);
    }),
    { seed: 1 },
  );
});

test('noise inside a message is noticed, and a message that was cut short is left out', async () => {
  const frame = await bytesOf({ stamps: new Float64Array(8) });
  const [head, tail] = [frame.subarray(0, -20), frame.subarray(-20)];
  await expect(heard([head, Buffer.from('Hello\n'), tail])).rejects.toThrow(GarbledError);
  expect(await heard([frame, head])).toHaveLength(1);
});

test('silence ends the listening, but not the time that a slow reader takes', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const input = new PassThrough();
  const messages = new Wire(input, new PassThrough().resume()).messages(6000);
  input.write(await bytesOf('first'));
  await messages.next();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(input.destroyed).toBe(false);
  const ending = expect(messages.next()).rejects.toThrow(SilenceError);
  await vi.advanceTimersByTimeAsync(8000);
  await ending;
  vi.useRealTimers();
});
