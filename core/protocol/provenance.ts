import * as z from 'zod';
import { kindOfFile } from '../base/file-kinds.ts';
import { fileName } from '../base/paths.ts';
import { describeEdit, editBetween } from '../studies/compare/before-and-after.ts';
import type { Edit } from '../studies/compare/model.ts';
import { kernelForm } from '../workload/form/target.ts';

/** What a result measured. */
export const provenance = z.object({
  /** An ISO 8601 date and time. */
  measuredAt: z.string(),
  device: z.object({
    name: z.string(),
    platform: z.string(),
    driver: z.string(),
    /** The ssh destination of its machine. Absent for the user's own. */
    host: z.string().optional(),
  }),
  path: z.string(),
  form: kernelForm.optional(),
  parameters: z.record(z.string(), z.string()).optional(),
  /** The text of the workload, its sources and their headers, by absolute path. */
  sources: z.record(z.string(), z.string()),
});
export type Provenance = z.infer<typeof provenance>;

/** The window asks after each key, and mostly about the same few texts. */
const digests = new Map<string, string>();
const MOST_DIGESTS = 128;

/** FNV-1a. It tells an edit, and is no defence against a forgery. */
function digestOf(text: string): string {
  const known = digests.get(text);
  if (known) return known;
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  const digest = `${text.length}:${(hash >>> 0).toString(16)}`;
  if (digests.size >= MOST_DIGESTS) digests.clear();
  digests.set(text, digest);
  return digest;
}

/** With a digest in place of each source: small enough for a list, and as good for `changesSince`. */
export function digested(full: Provenance): Provenance {
  const sources = Object.entries(full.sources).map(([path, text]) => [path, digestOf(text)]);
  return { ...full, sources: Object.fromEntries(sources) as Provenance['sources'] };
}

export interface Change {
  what: 'source' | 'arguments' | 'device';
  /** Such as "blur.cl" or "global 1M → 4M". */
  text: string;
}

/** What is known of the state to compare with. A device or a source that is absent is not compared. */
export type Present = Pick<Provenance, 'form' | 'parameters' | 'sources'> &
  Partial<Pick<Provenance, 'device'>>;

/** What the user chose, by field, argument or parameter. An empty field is guessed, as an absent one is. */
function choicesOf({ form = {}, parameters }: Present): Map<string, string> {
  const { args, ...fields } = form;
  const named = [args, parameters].flatMap((group) => Object.entries(group ?? {}));
  const entries = [
    ...Object.entries(fields),
    ...named.map(([name, text]): [string, string] => [
      Object.hasOwn(kernelForm.shape, name) ? `argument ${name}` : name,
      text,
    ]),
  ];
  return new Map(entries.filter(([, text]) => text));
}

/** Such as `global=1M factor=2`. */
export function describeChoices(measured: Present): string {
  return [...choicesOf(measured)].map(([name, text]) => `${name}=${text}`).join(' ');
}

function changedChoices(then: Present, now: Present): string[] {
  const [before, after] = [then, now].map(choicesOf);
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((name) => before.get(name) !== after.get(name))
    .map((name) => `${name} ${before.get(name) ?? 'default'} → ${after.get(name) ?? 'default'}`);
}

function changedDevice({ device: before }: Provenance, { device: after }: Present): string[] {
  if (after && before.host !== after.host)
    return [`${before.host ?? 'this machine'} → ${after.host ?? 'this machine'}`];
  const field = (['name', 'platform', 'driver'] as const).find(
    (key) => after && before[key] !== after[key],
  );
  return field && after ? [`${before[field]} → ${after[field]}`] : [];
}

/** How the present differs from what was measured. Empty while a result is current. */
export function changesSince(then: Provenance, now: Present): Change[] {
  const sources = Object.entries(then.sources)
    .filter(([path, text]) => Object.hasOwn(now.sources, path) && now.sources[path] !== text)
    .map(([path]) => fileName(path));
  return [
    ...sources.map((text) => ({ what: 'source' as const, text })),
    ...changedChoices(then, now).map((text) => ({ what: 'arguments' as const, text })),
    ...changedDevice(then, now).map((text) => ({ what: 'device' as const, text })),
  ];
}

/** The two targets, then files of one path, then of one name, then the rest in the order of use. */
function pairSources(then: Provenance, now: Provenance): [string, string][] {
  const [before, after] = [then, now].map(({ sources }) => new Set(Object.keys(sources)));
  const rules: ((earlier: string, later: string) => boolean)[] = [
    (earlier, later) => earlier === then.path && later === now.path,
    (earlier, later) => earlier === later,
    (earlier, later) => fileName(earlier) === fileName(later),
    (earlier, later) => kindOfFile(earlier) === kindOfFile(later),
  ];
  return rules.flatMap((rule) =>
    [...after].flatMap((later): [string, string][] => {
      const earlier = [...before].find((path) => rule(path, later));
      if (earlier === undefined) return [];
      before.delete(earlier);
      after.delete(later);
      return [[earlier, later]];
    }),
  );
}

/** How the sources and the choices of two versions differ. Both need their whole texts. */
export function changesBetween(
  then: Provenance,
  now: Provenance,
): { edits: Edit[]; changes: string[] } {
  const edits = pairSources(then, now).flatMap(([earlier, later]) => {
    const name = [...new Set([earlier, later].map(fileName))].join(' → ');
    const [before, after] = [then.sources[earlier], now.sources[later]];
    return before === after ? [] : [editBetween(name, before, after)];
  });
  return { edits, changes: [...edits.map(describeEdit), ...changedChoices(then, now)] };
}
