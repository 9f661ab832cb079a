import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyse } from '../analysis/analyse.ts';
import { ClscopeError } from '../base/errors.ts';
import { indexTrace } from '../timeline/index.ts';
import { COMMAND_TYPES } from '../trace/model.ts';
import { makeTrace } from '../trace/testing/make-trace.ts';
import { fixture, read, written } from './testing/files.ts';

const SETTINGS = { seed: 20261225, numRuns: Number(process.env.CLSCOPE_FUZZ_RUNS ?? 200) };

const time = fc.option(fc.integer({ min: 1, max: 2 ** 50 }), { nil: undefined });
const command = fc.record({
  type: fc.constantFrom(...COMMAND_TYPES),
  name: fc.string({ unit: 'binary' }),
  queue: fc.nat(3),
  queued: time,
  submit: time,
  start: time,
  end: time,
  waitsFor: fc.array(fc.nat(12), { maxLength: 3 }),
});

test('any trace comes back the same from both kinds of JSON', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(command, { maxLength: 12 }),
      fc.integer({ min: 1, max: 300 }),
      async (commands, chunkBytes) => {
        const trace = makeTrace({
          commands: commands.map((command, id) => ({
            ...command,
            waitsFor: command.waitsFor.filter((awaited) => awaited < id),
          })),
          hostCalls: [{ start: 0 }],
        });
        for (const format of ['json', 'chrome'])
          expect(written(await read(written(trace, format), { chunkBytes }))).toBe(written(trace));
      },
    ),
    SETTINGS,
  ));

const originals = [
  fixture('version-1.json').toString(),
  written(await read(fixture('version-1.json')), 'chrome'),
  fixture('intercept-layer/py-stages.json').toString().slice(0, 3000),
];
const scrap = fc.constantFrom(
  '',
  '"',
  '\\',
  '{',
  '}',
  '[',
  ']',
  ',',
  ':',
  '\n',
  '\0',
  '-',
  '.5',
  '0',
  '1e400',
  '99999999999999999999',
  'null',
  'true',
  'é',
  '[]',
  '{}',
);
const damage = fc.array(fc.tuple(fc.nat(), fc.nat(6), scrap), { minLength: 1, maxLength: 3 });

test('a damaged file gives a trace that works everywhere, or a refusal in words', () =>
  fc.assert(
    fc.asyncProperty(fc.constantFrom(...originals), damage, async (original, edits) => {
      const text = edits.reduce(
        (text, [at, length, piece]) =>
          text.slice(0, at % text.length) + piece + text.slice((at % text.length) + length),
        original,
      );
      const trace = await read(text, { chunkBytes: 509 }).catch((error) => error);
      if (trace instanceof Error) return void expect(trace).toBeInstanceOf(ClscopeError);
      analyse(trace);
      indexTrace(trace);
      JSON.parse(written(trace, 'chrome'));
      expect((await read(written(trace), { chunkBytes: 4096 })).commands.count).toBe(
        trace.commands.count,
      );
    }),
    { ...SETTINGS, numRuns: SETTINGS.numRuns * 4 },
  ));
