/** Comparisons, tunings, explanations and sweeps as files. Each format has a version of its own. */
import * as z from 'zod';
import { inputError } from '../base/errors.ts';
import { EXPORT_FORMATS } from '../formats/export.ts';
import { readTrace, type ReadOptions } from '../formats/read.ts';
import { textStream } from '../formats/text-stream.ts';
import { parseSweep, sweepToText, type Sweep } from '../studies/bandwidth/sweep.ts';
import { VERDICTS, type Comparison } from '../studies/compare/model.ts';
import { MODEL_NAMES } from '../studies/explain/device-models.ts';
import { explanation, type Explanation } from '../studies/explain/model.ts';
import { tuning, type Tuning } from '../studies/tune/model.ts';
import type { Trace, Warning } from '../trace/model.ts';
import { provenance, type Provenance } from './provenance.ts';

export interface ComparisonResult {
  kind: 'compare';
  title: string;
  /** Of a before and an after, the after's. Null where other runs or saved traces were compared. */
  provenance: Provenance | null;
  comparison: Comparison;
  /** For each of the comparison's results: its enqueue sequence in C, and a typical run. */
  hostCode: string[];
  traces: (Trace | null)[];
}

export interface TuningResult {
  kind: 'tune';
  title: string;
  provenance: Provenance | null;
  tuning: Tuning;
}

export interface ExplanationResult {
  kind: 'explain';
  title: string;
  provenance: Provenance | null;
  explanation: Explanation;
}

export type Result =
  ComparisonResult | TuningResult | ExplanationResult | { kind: 'bandwidth'; sweep: Sweep };
/** `isOurs`: the file is in clscope's own format, so that the trace holds all of it. */
export type Saved = Result | { kind: 'trace'; trace: Trace; isOurs: boolean };

/** Only then can its file be rewritten in its place with nothing lost. */
export function holdsAllOfItsFile(saved: Saved): boolean {
  const isDamage = ({ code }: Warning) => code === 'cut-off' || code === 'damaged-gzip';
  return saved.kind !== 'trace' || (saved.isOurs && !saved.trace.warnings.some(isDamage));
}

export const RESULT_NAMES = {
  compare: 'comparison',
  tune: 'tuning',
  explain: 'explanation',
  bandwidth: 'bandwidth sweep',
};

const VERSION = 1;
const FORMAT_FIELD = /"format"\s*:\s*"clscope-(trace|comparison|tuning|explanation|bandwidth)"/;
/** How far into a file its format is looked for. We write it first; `jq -S` moves it a little. */
const HEAD_BYTES = 1024 ** 2;
/** The longest string that V8 holds. */
const MOST_CHARACTERS = 2 ** 29 - 24;

const figure = z.number().nullable();
const place = z.int().nonnegative();
const header = z.object({ title: z.string(), provenance: provenance.nullable() });

const countChanges = z.object({
  result: place,
  kernel: z.string(),
  model: z.enum(MODEL_NAMES),
  figures: z.array(
    z.object({
      key: z.string(),
      label: z.string(),
      before: z.number(),
      after: z.number(),
      hasChanged: z.boolean(),
    }),
  ),
  findingsGone: z.array(z.string()),
  findingsNew: z.array(z.string()),
});

const comparisonFile = header.extend({
  comparison: z
    .looseObject({
      results: z.array(
        z.looseObject({
          name: z.string(),
          samplesNs: z.array(z.number()),
          outputsMatch: z.boolean().nullable(),
          fault: z.string().optional(),
          medianNs: figure,
          ratio: figure,
          ratioLow: figure,
          ratioHigh: figure,
          verdict: z.enum(VERDICTS),
          changes: z.array(z.object({ site: z.string(), change: z.string() })).optional(),
          warnings: z.array(z.looseObject({ code: z.string(), message: z.string() })).optional(),
        }),
      ),
      baseline: place.nullable(),
      winner: place.nullable(),
      tied: z.array(place),
      notes: z.array(z.string()),
      cautions: z.array(z.string()).optional(),
      counts: z.array(countChanges).optional(),
      edits: z
        .array(
          z.object({ name: z.string(), added: place, removed: place, lines: z.array(z.string()) }),
        )
        .optional(),
    })
    .refine(({ results, baseline, winner, tied }) =>
      [baseline ?? 0, winner ?? 0, ...tied].every((index) => index < results.length),
    ),
  hostCode: z.array(z.string()),
  traces: z.array(z.unknown()),
});

const tuningFile = header.extend({ tuning });

function fileText(format: string, result: z.infer<typeof header>, rest: object): string {
  const { title, provenance } = result;
  return JSON.stringify({ format, version: VERSION, title, provenance, ...rest }, null, 2);
}

function* comparisonToText(result: ComparisonResult): Iterable<string> {
  const { comparison, hostCode, traces } = result;
  const head = fileText('clscope-comparison', result, { comparison, hostCode });
  yield head.replace(/\n}$/, ',\n  "traces": [\n');
  for (const [index, trace] of traces.entries()) {
    if (index > 0) yield ',\n';
    yield* trace ? EXPORT_FORMATS.json.write(trace) : ['null'];
  }
  yield ']\n}\n';
}

/** The file's text in pieces, since a comparison holds whole traces. */
export function resultToText(result: Result): Iterable<string> {
  if (result.kind === 'compare') return comparisonToText(result);
  if (result.kind === 'bandwidth') return [sweepToText(result.sweep)];
  if (result.kind === 'explain')
    return [`${fileText('clscope-explanation', result, { explanation: result.explanation })}\n`];
  return [`${fileText('clscope-tuning', result, { tuning: result.tuning })}\n`];
}

function parsed<File>(what: string, schema: z.ZodType<File>, text: string): File {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw inputError(`This saved ${what} is cut off or damaged: it is not valid JSON.`);
  }
  const checked = <Value>(part: z.ZodType<Value>): Value => {
    const { data, error } = part.safeParse(json);
    if (!error) return data;
    throw inputError(`This saved ${what} is damaged at "${error.issues[0].path.join('.')}".`);
  };
  if (checked(z.object({ version: z.int().positive() })).version > VERSION)
    throw inputError(`This ${what} was saved by a newer clscope.`, 'Update clscope to open it.');
  return checked(schema);
}

async function* chunksOf(...parts: (Iterable<Uint8Array> | AsyncIterable<Uint8Array>)[]) {
  for (const part of parts) yield* part;
}

async function parseResult(format: string, text: string): Promise<Result> {
  if (format === 'bandwidth') return { kind: 'bandwidth', sweep: parseSweep(text) };
  if (format === 'tuning') return { kind: 'tune', ...parsed(format, tuningFile, text) };
  if (format === 'explanation')
    return { kind: 'explain', ...parsed(format, header.extend({ explanation }), text) };
  const file = parsed(format, comparisonFile, text);
  const traces = file.traces.map(async (json) =>
    json === null ? null : readTrace(chunksOf([new TextEncoder().encode(JSON.stringify(json))])),
  );
  return { kind: 'compare', ...file, traces: await Promise.all(traces) };
}

/** `bytes` as text, no further than the piece in which it grows past `most` characters. */
async function textOf(bytes: AsyncIterable<Uint8Array>, most: number): Promise<string> {
  const decoder = new TextDecoder();
  let text = '';
  for await (const piece of textStream(bytes, () => undefined)) {
    if (text.length + piece.length > MOST_CHARACTERS)
      throw inputError('This saved result is larger than 512 MiB, which is clscope’s limit.');
    text += decoder.decode(piece, { stream: true });
    if (text.length > most) break;
  }
  return text;
}

/** Reads a trace or a saved result, which it tells apart by the content alone. */
export async function readSaved(
  chunks: AsyncIterable<Uint8Array>,
  options?: ReadOptions,
): Promise<Saved> {
  // The head is kept, as a pipe cannot be read twice.
  const rest = chunksOf(chunks);
  const head: Uint8Array[] = [];
  try {
    for (let bytes = 0; bytes < HEAD_BYTES;) {
      const { done, value } = await rest.next();
      if (done) break;
      head.push(new Uint8Array(value));
      bytes += value.length;
    }
    const format = FORMAT_FIELD.exec(await textOf(chunksOf(head), HEAD_BYTES))?.[1];
    const whole = chunksOf(head, rest);
    if (format && format !== 'trace')
      return await parseResult(format, await textOf(whole, Infinity));
    return { kind: 'trace', trace: await readTrace(whole, options), isOurs: format === 'trace' };
  } finally {
    await rest.return();
  }
}
