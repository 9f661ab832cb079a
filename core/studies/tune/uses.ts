/** What depends on which name, by the text of a target. */
import { namesIn } from '../../workload/file/expression-syntax.ts';
import type { WorkloadFile } from '../../workload/file/parse.ts';
import { programsOf } from '../../workload/file/programs.ts';
import { kernelStepsIn } from '../../workload/file/schema.ts';
import type { DeviceFacts } from '../../workload/file/scope.ts';
import type { FilledField, FilledForm } from '../../workload/form/fill.ts';
import { definesIn, Macros, withoutComments } from '../../workload/form/macros.ts';
import type { KernelInfo, ProgramSpec } from '../../workload/program/model.ts';
import { macrosSetByParameters } from './build-options.ts';

/** A target as it stands, built. */
export interface Setting {
  file: WorkloadFile;
  /** Null for a workload file. */
  form: FilledForm | null;
  /** The values that replace the workload's own parameters. */
  overrides: Record<string, string>;
  device: DeviceFacts;
  kernels: KernelInfo[];
  /** The program of the kernel that is tuned. */
  program: ProgramSpec;
  /** For each program that has source: its files and their headers, as one text. */
  sources: ReadonlyMap<string, string>;
}

/** Fields of a step or a buffer whose text is no arithmetic. */
const LABELS = new Set(['kernel', 'program', 'name', 'type', 'file', 'queue', 'waitFor', 'as']);

function textsIn(value: unknown, isArgument = false): string[] {
  if (typeof value === 'string') return [value];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    LABELS.has(key) && !isArgument ? [] : textsIn(inner, key === 'args' || key === 'buffers'),
  );
}

/** Whether C text can reach the macro: by its name, or by pasting a name together with `##`. */
function reaches(source: string, macro: string): boolean {
  const text = withoutComments(source);
  if (new RegExp(String.raw`\b${macro}\b`).test(text)) return true;
  const pasted = [...text.matchAll(/(\w+)\s*##|(?<=##\s*)\w+/g)].map(
    ([whole, left]) => left || whole,
  );
  const isComputedInclude = /^\s*#\s*include\s+\w/m.test(text);
  return (
    isComputedInclude ||
    pasted.some((part) => part.length > 1 && (macro.startsWith(part) || macro.endsWith(part)))
  );
}

export class Uses {
  /** The text of each of the workload's parameters. */
  readonly parameters: Map<string, string>;
  /** The tuned program's options, with any `{parameter}` still in them. */
  readonly options: string;
  readonly source: string;
  private readonly macros: Macros;

  constructor(private readonly setting: Setting) {
    const { file, form, overrides, program, sources } = setting;
    this.parameters = new Map(
      Object.entries(file.document.parameters ?? {}).map(([name, value]) => [
        name,
        (Object.hasOwn(overrides, name) && overrides[name].trim()) || String(value),
      ]),
    );
    const written = programsOf(file).find(({ name }) => name === program.name);
    this.options = form || !written ? program.options : written.options;
    this.source = sources.get(program.name) ?? '';
    this.macros = new Macros(program.options, this.source);
  }

  /** The names in these texts, and the parameters from which those are worked out. */
  parametersBehind(texts: readonly string[]): Set<string> {
    const found = new Set(texts.flatMap(namesIn).filter((name) => this.parameters.has(name)));
    for (const name of found) {
      for (const inner of namesIn(this.parameters.get(name) ?? ''))
        if (this.parameters.has(inner)) found.add(inner);
    }
    return found;
  }

  /** The macros on which the form's fields depend. */
  macrosBehind(fields: readonly FilledField[] = this.fields): Set<string> {
    return new Set(fields.flatMap(({ written = '' }) => [...this.macros.behind(written)]));
  }

  isMacroUsed(macro: string): boolean {
    return (
      this.isRead(macro, this.source, this.setting.program.options) ||
      this.macrosBehind().has(macro)
    );
  }

  /** The parameters that reach a size, an argument, a count, or a macro that the source reads. */
  usedParameters(): Set<string> {
    const { file, kernels } = this.setting;
    const { buffers, images, queues, steps } = file.document;
    const takenByName = kernelStepsIn(steps).flatMap(({ kernel, args: given = {} }) =>
      Array.isArray(given)
        ? []
        : (kernels.find(({ name }) => name === kernel)?.args ?? [])
            .map(({ name }) => name)
            .filter((name) => !Object.hasOwn(given, name)),
    );
    const written = textsIn({ buffers, images: Object.values(images ?? {}), queues, steps });
    return this.parametersBehind([...written, ...takenByName, ...this.textsInOptions()]);
  }

  /** What the kernel's local size is worked out from, and what of that its code or memory follows too. */
  behindLocalSize(kernel: string): { all: Set<string>; binding: string[] } {
    const { file, form, kernels } = this.setting;
    if (form) {
      const all = this.macrosBehind([form.local]);
      return { all, binding: [...all] };
    }
    const steps = kernelStepsIn(file.document.steps).filter((step) => step.kernel === kernel);
    const infos = kernels.find(({ name }) => name === kernel)?.args ?? [];
    const localMemory = steps.flatMap(({ args = {} }) => {
      const given = new Map(Object.entries(args));
      return infos.flatMap(({ name, kind }, at) =>
        kind === 'local'
          ? textsIn(given.get(name) ?? given.get(String(at)) ?? given.get(`arg${at}`) ?? name)
          : [],
      );
    });
    const all = this.parametersBehind(steps.flatMap(({ local }) => textsIn(local)));
    const elsewhere = this.parametersBehind([...localMemory, ...this.textsInOptions()]);
    return { all, binding: [...all].filter((name) => elsewhere.has(name)) };
  }

  private get fields(): FilledField[] {
    const { form } = this.setting;
    return form ? [form.global, form.grid, form.local, form.offset, ...form.args] : [];
  }

  private isRead(macro: string, source: string, options: string): boolean {
    const others = [...definesIn(options)].flatMap(([name, text]) => (name === macro ? [] : text));
    return reaches([source, ...others].join('\n'), macro);
  }

  /** The arithmetic in all programs' options, apart from that of macros that nothing reads. */
  private textsInOptions(): string[] {
    const { file, sources } = this.setting;
    return programsOf(file).flatMap(({ name, options }) => {
      const unread = [...macrosSetByParameters(options)].filter(
        ([macro]) =>
          !this.isRead(macro, sources.get(name) ?? '', options.replace(/\{[^}]*\}/g, '0')),
      );
      const read = unread.reduce(
        (text, [macro, value]) => text.replace(`${macro}=${value}`, ''),
        options,
      );
      return read.match(/\{[^{}]*\}/g) ?? [];
    });
  }
}
