import { z } from 'zod';
import { kernelForm } from '#core/workload/form/target.ts';
import { readSetting, writeSetting } from '../base/settings.ts';

const MOST_FILES = 100;

const entry = z.object({
  path: z.string(),
  device: z.string().optional(),
  form: kernelForm,
  otherForms: z.record(z.string(), kernelForm),
  parameters: z.record(z.string(), z.string()),
  chosenOrdering: z.string().nullable(),
  repeat: z.string(),
});
export type Remembered = z.infer<typeof entry>;

/** Latest first. A damaged entry costs only itself. */
function entries(): Remembered[] {
  const stored = readSetting('targets', z.array(z.unknown())) ?? [];
  return stored.flatMap((value) => entry.safeParse(value).data ?? []);
}

export function recall(path: string): Remembered | undefined {
  return entries().find((known) => known.path === path);
}

export function remember(choices: Remembered): void {
  const others = entries().filter(({ path }) => path !== choices.path);
  writeSetting('targets', [entry.parse(choices), ...others].slice(0, MOST_FILES));
}
