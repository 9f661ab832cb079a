import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { syntheticTrace } from '../../trace/testing/make-trace.ts';
import { fixture, read, rowsOf, warningCodes, written } from '../testing/files.ts';

const VERSION_1 = fixture('version-1.json').toString();

function file(commands, rest = {}) {
  return {
    format: 'clscope-trace',
    version: 1,
    origin: '0',
    devices: [{ id: 0, name: 'd', timing: 'device' }],
    queues: [{ id: 0, device: 0, outOfOrder: false }],
    commands: commands.map((command, id) => ({
      id,
      queue: 0,
      type: 'kernel',
      name: 'k',
      queued: null,
      submit: null,
      start: 10 * id + 1,
      end: 10 * id + 6,
      waitsFor: [],
      ...command,
    })),
    ...rest,
  };
}

function reversedKeys(value) {
  if (Array.isArray(value)) return value.map(reversedKeys);
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(
    Object.entries(value)
      .reverse()
      .map(([key, entry]) => [key, reversedKeys(entry)]),
  );
}

describe('a version 1 file', () => {
  test('opens whole, and is saved unchanged', async () => {
    expect(written(await read(VERSION_1))).toBe(VERSION_1);
  });

  test.each([
    ['gzipped', gzipSync(VERSION_1)],
    ['with a byte-order mark and CRLF', `\ufeff${VERSION_1.replaceAll('\n', '\r\n')}`],
    ['in UTF-16', Buffer.from(`\ufeff${VERSION_1}`, 'utf16le')],
    ['in big-endian UTF-16 with no mark', Buffer.from(VERSION_1, 'utf16le').swap16()],
    [
      'indented, with its keys reversed',
      JSON.stringify(reversedKeys(JSON.parse(VERSION_1)), null, '\t'),
    ],
    [
      'with unknown fields',
      VERSION_1.replaceAll('"id"', '"later":{"a":["}",1e3]},"id"').replace(
        '"origin"',
        '"extra":[[]],"origin"',
      ),
    ],
  ])('reads the same %s', async (_, variant) => {
    expect(written(await read(variant, { chunkBytes: 3 }))).toBe(VERSION_1);
  });

  test('cut off anywhere after its format, opens as far as it goes', async () => {
    for (let length = 40; length < VERSION_1.length - 1; length += 7) {
      const text = VERSION_1.slice(0, length);
      const trace = await read(text, { chunkBytes: 4096 });
      expect(trace.commands.count).toBe(
        text.match(/\n\{"id".*"waitsFor":\[[\d,]*\]\}/g)?.length ?? 0,
      );
      expect(warningCodes(trace)).toContain('cut-off');
    }
  });

  test('gzipped and cut off, opens as far as it goes', async () => {
    const packed = gzipSync(written(syntheticTrace(5000)));
    const trace = await read(packed.subarray(0, packed.length / 3), { chunkBytes: 4096 });
    expect(trace.commands.count).toBeGreaterThan(1000);
    expect(warningCodes(trace)).toEqual(['cut-off']);
  });
});

test.each(['json', 'chrome'])('processes and what is unknown survive %s', async (format) => {
  const header = {
    meta: { hardwareQueues: 8 },
    processes: [{ id: 3, name: 'solver', pid: 4711, rank: 1, host: 'node2' }],
    queues: [{ id: 0, device: 0, outOfOrder: true, orderUnknown: true, process: 3 }],
    threads: [{ id: 0, name: 'main', process: 3 }],
    buffers: [{ id: 1, name: 'staging', host: true }],
  };
  const groups = { command: 0, shape: [1], clock: 'c', start: [0], duration: [4] };
  const original = await read(
    file([{ qualifiersUnknown: true, mapAccess: 'read' }], {
      ...header,
      workGroups: [{ ...groups, repeatability: 0.9 }],
    }),
  );
  const trace = await read(written(original, format));
  expect(trace).toMatchObject({ ...header, workGroups: [{ repeatability: 0.9 }] });
  expect(rowsOf(trace)[0]).toMatchObject({ qualifiersUnknown: true, mapAccess: 'read' });
});

test('sparse ids in any order are put in the order of enqueueing', async () => {
  const trace = await read(
    file([
      { id: 5, queued: 30, start: 40, end: 50, waitsFor: [900, 77] },
      { id: 2 ** 52, queued: 0 },
      { id: 900, queued: 30, start: 35, end: 40 },
    ]),
  );
  expect(rowsOf(trace).map(({ id, waitsFor }) => [id, waitsFor])).toEqual([
    [2 ** 52, []],
    [900, []],
    [5, [900]],
  ]);
  expect(warningCodes(trace)).toEqual(['unknown-wait']);
});

test('a circle of waits is broken, with a warning', async () => {
  const trace = await read(file([{ waitsFor: [1] }, { waitsFor: [0] }]));
  expect(rowsOf(trace).flatMap(({ waitsFor }) => waitsFor)).toHaveLength(1);
  expect(warningCodes(trace)).toEqual(['wait-cycle']);
});

test('raw stamps above 2^53 stay exact through every format', async () => {
  const text = JSON.stringify(
    file([
      { queued: 0, submit: 0, start: 0, end: 0 },
      { queued: 'Q', submit: 'U', start: 'S', end: 'E' },
    ]),
  )
    .replace('"Q"', '9230171918039386')
    .replace('"U"', '9230171919039386')
    .replace('"S"', '9230171918702511')
    .replace('"E"', '9230171918713761');
  const trace = await read(text);
  for (const copy of [trace, await read(written(trace)), await read(written(trace, 'chrome'))]) {
    expect(copy.origin).toBe(9230171918039386n);
    expect(rowsOf(copy)).toMatchObject([
      { start: NaN },
      { queued: 0, submit: NaN, start: 663_125, duration: 11_250 },
    ]);
    expect(warningCodes(copy)).toEqual(['zero-stamps', 'submit-out-of-order']);
  }
});

test('times that cannot be true are dropped', async () => {
  const counting = { queued: 0, submit: 1, start: 2, end: 3 };
  const trace = await read(
    file([
      counting,
      counting,
      { queued: 5, start: 90, end: 80 },
      { queued: 6, start: 100, end: 130 },
    ]),
  );
  expect(rowsOf(trace).map(({ duration }) => duration)).toEqual([NaN, NaN, NaN, 30]);
  expect(warningCodes(trace)).toEqual(['false-timestamps', 'end-before-start']);
});

test('a failed command has no times, whatever the file says', async () => {
  const trace = await read(file([{ status: 'failed' }, {}]));
  expect(rowsOf(trace).map(({ duration }) => duration)).toEqual([NaN, 5]);
  expect(warningCodes(trace)).toEqual(['failed-with-times']);
});

test('buffers may be named, and names may be Latin-1', async () => {
  const text = JSON.stringify(
    file([{ name: 'café', writes: [{ buffer: 'x', offset: 0, bytes: 4 }] }]),
  );
  const trace = await read(Buffer.from(text, 'latin1'));
  expect(rowsOf(trace)).toMatchObject([
    { name: 'café', reads: [], writes: [{ buffer: trace.buffers[0].id }] },
  ]);
  expect(trace.buffers[0].name).toBe('x');
});

test.each([
  ['', /is empty/],
  ['kernel void k() {}', /not a trace/],
  [{ steps: [] }, /not a trace/],
  [[1, 2], /not a trace/],
  [file([], { version: 2 }), /version 2 of the format/],
  [file([], { commands: undefined }), /no "commands"/],
  [file([], { commands: 3 }), /a list for "commands"/],
  [file([], { devices: [{ id: 0 }] }), /"devices.0.name" is wrong/],
  [file([{ id: 1 }, { id: 1 }]), /Two commands have the id 1/],
  [file([{ queue: 4 }]), /queue 4, which is not in its "queues"/],
  [file([{ queue: null }]), /only a user event/],
  [file([{ type: 'launch' }]), /"launch", which is not one of kernel/],
  [file([{ start: 1.5 }]), /1.5 is not a whole number/],
  [file([{ global: [-1] }]), /"global.0" is wrong/],
  [VERSION_1.replace('"start":2600', '"start":"soon"'), /^Line 11: expected a number/],
  [`{"a":${'['.repeat(1000)}`, /nested more than 256/],
  [`${VERSION_1}more`, /the end of the file/],
])('refuses %j', async (bad, message) => {
  await expect(read(bad)).rejects.toMatchObject({
    failure: { kind: 'input', message: expect.stringMatching(message) },
  });
});

test('refuses a gzip bomb', async () => {
  const bomb = gzipSync(Buffer.concat([Buffer.from('['), Buffer.alloc(100 * 1024 ** 2, ' ')]), {
    level: 9,
  });
  await expect(read(bomb, { chunkBytes: 4096 })).rejects.toThrow(/500 times its size/);
});

test('a large file shows its beginning early, and can be cancelled', async () => {
  const text = written(syntheticTrace(30_000));
  const partials = [];
  const whole = await read(text, {
    chunkBytes: 1 << 20,
    onPartial: (trace) => partials.push(trace),
  });
  expect(written(whole)).toBe(text);
  expect(partials[0].commands.count).toBeLessThan(30_000);
  expect(partials[0].commands.end).toEqual(
    whole.commands.end.subarray(0, partials[0].commands.count),
  );

  const controller = new AbortController();
  await expect(
    read(text, {
      chunkBytes: 1 << 20,
      signal: controller.signal,
      onPartial: () => controller.abort(),
    }),
  ).rejects.toThrow(/aborted/);
});
