import * as z from 'zod';
import { inputError } from '../../base/errors.ts';
import { formatCount } from '../../base/units.ts';
import { QUANTITY, valueOfQuantity } from '../file/sizes.ts';
import type { Outline } from '../dry-run/outline.ts';
import { fileInArgument } from './argument-syntax.ts';
import { pathBeside } from '../file/paths.ts';

/** An index (all digits) or a part of a name, as `--device` takes it. Absent: the default device. */
export const deviceChoice = z.string().optional();

/** One launch as typed, in the command line's syntax. Whatever is absent is guessed. */
export const kernelForm = z.object({
  kernel: z.string().optional(),
  global: z.string().optional(),
  /** In groups, or CUDA's blocks. It counts only where `global` is empty. */
  grid: z.string().optional(),
  local: z.string().optional(),
  offset: z.string().optional(),
  options: z.string().optional(),
  args: z.record(z.string(), z.string()).optional(),
});
export type KernelForm = z.infer<typeof kernelForm>;

/** What to run: a program with a form, or a workload file. */
export const target = z.object({
  /** Absolute. */
  path: z.string(),
  /** The editor's unsaved texts by absolute path, which stand in for those files. */
  edits: z.record(z.string(), z.string()).optional(),
  form: kernelForm.optional(),
  /** The machine adds it, where the user's computer has clang. A form's guesses then rest on it. */
  outline: z.custom<Outline>().optional(),
  /** Values that replace a workload's own parameters. */
  parameters: z.record(z.string(), z.string()).optional(),
});
export type Target = z.infer<typeof target>;

export function pathsOfTarget({ path, edits = {}, form }: Target): string[] {
  const argumentFiles = Object.values(form?.args ?? {}).flatMap(
    (text) => fileInArgument(text) ?? [],
  );
  return [path, ...Object.keys(edits), ...argumentFiles.map((file) => pathBeside(path, file))];
}

/** A count of timed runs, as typed. Undefined for an empty field. */
export function parseRepeats(text: string, most = 1_000_000): number | undefined {
  if (text.trim() === '') return undefined;
  const count = QUANTITY.exec(text)?.[0] === text.trim() ? valueOfQuantity(text) : NaN;
  if (Number.isInteger(count) && count >= 1 && count <= most) return count;
  throw inputError(`Repeats must be a whole number from 1 to ${formatCount(most)}.`);
}
