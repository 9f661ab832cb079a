/** What the user has typed for a target. Nothing here is dropped because the source has changed. */
import * as z from 'zod';
import { kernelForm, type KernelForm } from '#core/workload/form/target.ts';
import type { KernelInfo } from '#core/workload/program/model.ts';
import type { Settings } from '../base/settings.ts';

const MOST_FILES = 100;
const MOST_FORMER_NAMES = 20;

const choices = z.object({
  /** Only what the user has typed. The rest is guessed. */
  form: kernelForm,
  /** The forms of the program's other kernels, kept for when one is chosen again. */
  otherForms: z.record(z.string(), kernelForm),
  /** The user's kernel, while the source lacks it and another stands in. */
  missingKernel: z.string().optional(),
  /** What the kernel was called before. A rename that is never saved is undone by the next opening. */
  formerNames: z.array(z.string()).optional(),
  parameters: z.record(z.string(), z.string()),
  /** Null for the workload's own. */
  chosenOrdering: z.string().nullable(),
  repeat: z.string(),
});
export type Choices = z.infer<typeof choices>;

export const NO_CHOICES: Choices = {
  form: {},
  otherForms: {},
  parameters: {},
  chosenOrdering: null,
  repeat: '',
};

/** Latest first. A damaged entry costs only itself. */
function entriesIn(settings: Settings): (Choices & { path: string })[] {
  const entry = choices.extend({ path: z.string() });
  const stored = settings.read('targets', z.array(z.unknown())) ?? [];
  return stored.flatMap((value) => entry.safeParse(value).data ?? []);
}

export function recall(settings: Settings, path: string): Choices {
  return entriesIn(settings).find((known) => known.path === path) ?? NO_CHOICES;
}

export function remember(settings: Settings, path: string, typed: Choices): void {
  const others = entriesIn(settings).filter((known) => known.path !== path);
  settings.write('targets', [{ ...typed, path }, ...others].slice(0, MOST_FILES));
}

/** Sizes and arguments belong to a kernel, and build options to the whole program. */
export function withKernel(typed: Choices, kernel: string): Choices {
  const { form, otherForms } = typed;
  if (form.kernel === kernel) return typed;
  return {
    ...typed,
    form: { ...otherForms[kernel], kernel, options: form.options },
    otherForms: form.kernel === undefined ? otherForms : { ...otherForms, [form.kernel]: form },
    missingKernel: undefined,
    formerNames: undefined,
  };
}

/** Stays with the user's kernel while those of the program change from `before` to `after`. */
export function followKernel(typed: Choices, before: string[], after: string[]): Choices {
  const { form, missingKernel, formerNames = [] } = typed;
  if (after.length === 0) return typed;
  if (form.kernel === undefined) return { ...typed, form: { ...form, kernel: after[0] } };
  if (missingKernel && after.includes(missingKernel)) return withKernel(typed, missingKernel);
  if (after.includes(form.kernel)) return typed;
  const arrived = after.filter((name) => !before.includes(name));
  // Of several new names, one that begins as the old one does is the likeliest.
  const { kernel } = form;
  const alike = arrived.find((name) => name.startsWith(kernel) || kernel.startsWith(name));
  const renamed =
    formerNames.find((name) => arrived.includes(name)) ??
    (before.length > 0 ? (alike ?? arrived.at(0)) : undefined);
  if (renamed) {
    const names = [...new Set([kernel, ...formerNames])].slice(0, MOST_FORMER_NAMES);
    return { ...typed, form: { ...form, kernel: renamed }, formerNames: names };
  }
  return { ...withKernel(typed, after[0]), missingKernel: missingKernel ?? form.kernel };
}

/** A value for a name that has gone would fail every run, with no field to clear it in. */
export function onlyNamed(values: Record<string, string>, names: string[]): Record<string, string> {
  return Object.fromEntries(Object.entries(values).filter(([name]) => names.includes(name)));
}

export function formFor({ form }: Choices, kernels: KernelInfo[]): KernelForm {
  const names = kernels.find(({ name }) => name === form.kernel)?.args.map(({ name }) => name);
  return names && form.args ? { ...form, args: onlyNamed(form.args, names) } : form;
}
