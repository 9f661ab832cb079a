/** Which parts of its files a kernel's listing shows. */
import type { KernelExplanation, Place } from '#core/studies/explain/model.ts';

/** `own` lines are of the kernel or a function that it calls. A long stretch of others is `folded`. */
export interface Stretch {
  kind: 'own' | 'other' | 'folded';
  /** From 1. */
  first: number;
  lines: string[];
}

export interface Excerpt {
  file: string;
  stretches: Stretch[];
}

/** How far a function's ends are looked for, from a line that did something. */
const REACH = 40;
const LONGEST_UNFOLDED = 40;

/** Every line that the view can lead to. */
export function placesOf(kernel: KernelExplanation): Place[] {
  const { lines, findings, problems, notCounted } = kernel;
  const others = problems.flatMap(({ other }) => other ?? []);
  return [kernel, ...lines, ...findings, ...problems, ...others, ...notCounted];
}

const endsFunction = (line: string): boolean => /^(\S.*)?};?\s*(\/[/*].*)?$/.test(line);

/** By the layout alone, with the comment above it: a wrong guess only shows more lines, or fewer. */
function functionAround(lines: string[], index: number): [number, number] {
  const begins = (at: number) =>
    endsFunction(lines[at - 1]) || (lines[at - 1].trim() === '' && /^[^\s#]/.test(lines[at]));
  let [first, last] = [index, index];
  while (first > Math.max(0, index - REACH) && !begins(first)) first--;
  while (last < Math.min(lines.length - 1, index + REACH) && !endsFunction(lines[last])) last++;
  return [first, last];
}

function stretchesOf(text: string, wanted: Set<number>): Stretch[] {
  const lines = text.trimEnd().split(/\r\n?|\n/);
  // A file whose text was not kept still shows its counts.
  for (const line of wanted) while (lines.length < line) lines.push('');
  const isOwn = lines.map((_, index) => wanted.has(index + 1));
  for (const line of text ? wanted : []) {
    const [first, last] = functionAround(lines, line - 1);
    isOwn.fill(true, first, last + 1);
  }
  const stretches: Stretch[] = [];
  lines.forEach((line, index) => {
    if (isOwn[index] !== isOwn[index - 1])
      stretches.push({ kind: isOwn[index] ? 'own' : 'other', first: index + 1, lines: [] });
    stretches.at(-1)?.lines.push(line);
  });
  return stretches.map((stretch) =>
    stretch.kind === 'other' && stretch.lines.length > LONGEST_UNFOLDED
      ? { ...stretch, kind: 'folded' }
      : stretch,
  );
}

/** In the order in which the places name their files. */
export function excerptsOf(places: Place[], sources: Record<string, string>): Excerpt[] {
  const wanted = new Map<string, Set<number>>();
  for (const { file, line } of places)
    if (line >= 1) wanted.set(file, (wanted.get(file) ?? new Set<number>()).add(line));
  return [...wanted].map(([file, lines]) => ({
    file,
    stretches: stretchesOf(Object.hasOwn(sources, file) ? sources[file] : '', lines),
  }));
}
