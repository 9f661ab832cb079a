/** Two runs of the same kernels are no contest: the question is what a change did. */
import { structuredPatch } from 'diff';
import { type Trace, TypeCode } from '../../trace/model.ts';
import type { Edit } from './model.ts';

const MAX_CHANGES = 6;
const MOST_EDIT_LINES = 2000;
/** The search for a diff takes the square of this. */
const MOST_EDITED_LINES = 1000;

/** For each kernel's name, the traits of its first launch. */
function firstLaunches({ commands, names }: Trace): Map<string, number> {
  const isSeen = new Uint8Array(names.length);
  const launches = new Map<string, number>();
  for (let row = 0; row < commands.count; row++) {
    if (commands.type[row] !== TypeCode.kernel || isSeen[commands.name[row]]) continue;
    isSeen[commands.name[row]] = 1;
    launches.set(names[commands.name[row]], commands.traits[row]);
  }
  return launches;
}

export function isBeforeAndAfter(runs: { name: string; trace: Trace }[]): boolean {
  if (runs.length !== 2) return false;
  const [first, second] = runs;
  if (first.name === second.name) return true;
  if (first.trace.meta.ordering !== second.trace.meta.ordering) return false;
  const [some, others] = runs.map(({ trace }) => firstLaunches(trace));
  return some.size > 0 && some.size === others.size && [...some.keys()].every((k) => others.has(k));
}

function changedLaunches(before: Trace, after: Trace): string[] {
  const later = firstLaunches(after);
  return [...firstLaunches(before)].flatMap(([name, entry]) => {
    const then = before.traits[entry].range;
    const now = after.traits[later.get(name) ?? 0].range;
    if (!then || !now) return [];
    return (['global', 'local'] as const).flatMap((size) => {
      const [from, to] = [then, now].map(
        (range) => range[size]?.join(' × ') ?? 'the driver’s choice',
      );
      return from === to ? [] : `${size} size of ${name} ${from} → ${to}`;
    });
  });
}

/** Two texts that have little in common give no lines. */
export function editBetween(name: string, before: string, after: string): Edit {
  const options = { context: 3, maxEditLength: MOST_EDITED_LINES, stripTrailingCr: true };
  const { hunks = [] } = structuredPatch(name, name, before, after, '', '', options) ?? {};
  const lines = hunks
    .flatMap(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines])
    .filter((line) => !line.startsWith('\\'));
  const [added, removed] = ['+', '-'].map(
    (sign) => lines.filter((line) => line.startsWith(sign)).length,
  );
  return { name, added, removed, lines: lines.slice(0, MOST_EDIT_LINES) };
}

/** Each line's number is that in the later text, so a removed one has none. */
export function numberedLines({ lines }: Edit): { sign: string; text: string; line?: number }[] {
  let next = 1;
  return lines.map((whole) => {
    const [sign, text] = [whole[0], whole.slice(1)];
    if (sign === '@') next = Number(/\d+/.exec(text)?.[0]);
    return sign === '@' || sign === '-' ? { sign, text } : { sign, text, line: next++ };
  });
}

export function describeEdit({ name, added, removed }: Edit): string {
  return added + removed > 0 ? `${name} (lines: +${added} −${removed})` : name;
}

/** A sentence, or false where nothing is known to differ. `known` replaces what the traces show. */
export function describeChanges(before: Trace, after: Trace, known: string[] = []): string | false {
  const [from, to] = [before, after].map(({ meta }) => meta.options || 'none');
  const changes =
    known.length > 0
      ? known
      : [...(from === to ? [] : [`options ${from} → ${to}`]), ...changedLaunches(before, after)];
  return listChanges(changes);
}

export function listChanges(changes: string[], lead = 'What changed'): string | false {
  const shown = [...changes.slice(0, MAX_CHANGES), ...(changes.length > MAX_CHANGES ? ['…'] : [])];
  return changes.length > 0 && `${lead}: ${shown.join('; ')}.`;
}
