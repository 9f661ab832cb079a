/** Stacks as a file holds them: the table's two columns, as lists. */
import * as z from 'zod';
import type { Warning } from '../../trace/model.ts';
import { noStacks, type Stacks } from '../../trace/stacks.ts';

// zod would take a second for a million entries.
export const wholeNumbers = z.custom<number[]>(
  (list) => Array.isArray(list) && list.every((value) => Number.isSafeInteger(value)),
  'Expected a list of whole numbers',
);

export interface FileStacks {
  frames?: Stacks['frames'];
  stacks?: { frame: number[]; prefix: number[] };
}

export function stacksForFile({ frames, stacks }: Stacks): FileStacks {
  if (frames.length === 0) return {};
  return { frames, stacks: { frame: [...stacks.frame], prefix: [...stacks.prefix] } };
}

/** A table that points outside itself, or in a circle, is left out: the commands are still good. */
export function stacksFromFile({ frames = [], stacks }: FileStacks, warnings: Warning[]): Stacks {
  if (!stacks) return noStacks();
  const { frame, prefix } = stacks;
  const isSound = (index: number, stack: number): boolean =>
    stack === 0 || (index in frames && prefix[stack] >= 0 && prefix[stack] < stack);
  if (frame.length > 0 && frame.length === prefix.length && frame.every(isSound))
    return { frames, stacks: { frame: Uint32Array.from(frame), prefix: Uint32Array.from(prefix) } };
  warnings.push({
    code: 'stacks-damaged',
    message: 'The table of call stacks is damaged, and was left out.',
  });
  return noStacks();
}
