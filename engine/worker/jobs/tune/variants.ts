import { isDeepStrictEqual } from 'node:util';
import { optionsFor } from '#core/studies/tune/apply.ts';
import type { Configuration, SpaceFacts, Subject } from '#core/studies/tune/model.ts';
import { resolvePrograms } from '#core/workload/file/programs.ts';
import { productOf } from '#core/workload/file/sizes.ts';
import type { FilledField, FilledForm } from '#core/workload/form/fill.ts';
import type { KernelForm } from '#core/workload/form/target.ts';
import { formToWorkload } from '#core/workload/form/to-workload.ts';
import type { KernelOperation, MemorySpec } from '#core/workload/plan/model.ts';
import type { Workload } from '#core/workload/plan/workload.ts';
import type { ProgramInfo } from '#core/workload/program/model.ts';
import { localSizeOf } from '#core/workload/program/range-rules.ts';
import type { Session } from '../../../backends/session.ts';
import { fillTarget, resolveSteps } from '../target/load.ts';
import { Bench, isLaunchOf } from './bench.ts';
import { Builds } from './builds.ts';
import type { Original } from './original.ts';

/** A configuration, ready to run. */
export interface Variant {
  /** With the local size that is really launched. */
  configuration: Configuration;
  bench: Bench;
}

/** With its guesses fixed, so that other macros change only what the user tied to them. */
function asTyped({ kernel, global, grid, local, offset, args }: FilledForm): KernelForm {
  const textOf = ({ written, text }: FilledField) => written ?? text;
  return {
    kernel: kernel.name,
    ...(grid.written ? { grid: grid.written } : { global: textOf(global) }),
    local: textOf(local) || 'driver',
    offset: textOf(offset),
    args: Object.fromEntries(args.map((arg) => [arg.info.name, textOf(arg)])),
  };
}

/** Makes of each configuration what `clscope run` would make of it. */
export class Variants {
  private readonly session: Session;
  private readonly builds: Builds;
  private readonly allocated: Map<string, MemorySpec>;

  constructor(
    private readonly original: Original,
    private readonly subject: Subject & { space: SpaceFacts },
  ) {
    const { session, specs, programs } = original.built;
    this.session = session;
    this.builds = new Builds(
      session,
      specs.map((spec, at) => ({ spec, info: programs[at] })),
    );
    this.allocated = new Map(original.workload.memories.map((spec) => [spec.name, spec]));
  }

  async build(configuration: Configuration): Promise<ProgramInfo[]> {
    return this.builds.of(this.optionsOf(configuration));
  }

  async make(configuration: Configuration): Promise<Variant> {
    const { subject, original } = this;
    const programs = await this.build(configuration);
    const built = new Map(original.built.specs.map(({ name }, at) => [name, programs[at]]));
    const workload = original.movesSizes
      ? await this.resolve(configuration, built)
      : original.workload;
    const limits = built
      .get(subject.program)
      ?.kernels.find(({ name }) => name === subject.kernel)?.limits;
    let { local } = configuration;
    const bench = new Bench(this.session, workload, (operation) => {
      const program = built.get(operation.program)?.name ?? operation.program;
      if (!limits || !isLaunchOf(subject, operation)) return { ...operation, program };
      const given = { own: operation.range.local, swept: configuration.local, required: null };
      const range = { ...operation.range, local: given[subject.space.local] ?? undefined };
      if (subject.space.local !== 'swept') local = localSizeOf(range, limits) ?? null;
      return { ...operation, program, range, args: this.argumentsFor(operation, local) };
    });
    return { configuration: { ...configuration, local }, bench };
  }

  /** Gives the session this workload's memories. Those that it has already are kept. */
  async allocateFor({ memories }: Workload): Promise<void> {
    const { allocated, session } = this;
    const wanted = new Map(memories.map((spec) => [spec.name, spec]));
    const isStale = (spec?: MemorySpec): boolean =>
      !spec ||
      !isDeepStrictEqual(spec, wanted.get(spec.name)) ||
      (spec.kind === 'sub-buffer' && isStale(allocated.get(spec.parent)));
    for (const { name } of [...allocated.values()].filter(isStale).reverse()) {
      session.free(name);
      allocated.delete(name);
    }
    const lacking = memories.filter(({ name }) => !allocated.has(name));
    const refusal = lacking.length > 0 && session.lackOfRoom(lacking, 0);
    if (refusal) throw refusal;
    for (const spec of lacking) {
      await session.allocate(spec);
      allocated.set(spec.name, spec);
    }
  }

  private parametersOf({ parameters }: Configuration): Record<string, string> {
    const texts = Object.entries(parameters).map(([name, value]) => [name, String(value)] as const);
    return { ...this.original.target.parameters, ...Object.fromEntries(texts) };
  }

  private optionsOf(configuration: Configuration): string[] {
    const { subject, original, session } = this;
    const parameters = this.parametersOf(configuration);
    const programs = original.form
      ? original.built.specs
      : resolvePrograms(original.built.file, session.devices[0], parameters);
    return programs.map(({ name, options }) => {
      const edited = name === subject.program && optionsFor(options, configuration, subject.space);
      return edited === false || edited === options.trim() ? options : edited;
    });
  }

  /** The workload knows its programs by their own names, and the session by those of the builds. */
  private async resolve(
    configuration: Configuration,
    built: Map<string, ProgramInfo>,
  ): Promise<Workload> {
    const { session, original } = this;
    const { target, form } = original;
    const programs = Array.from(built, ([name, info]) => ({ ...info, name }));
    const typed = form && { ...asTyped(form), options: this.optionsOf(configuration)[0] };
    const file = typed
      ? formToWorkload(
          fillTarget({ ...target, form: typed }, { ...original.built, programs }),
          target.path,
        )
      : original.built.file;
    const layoutOf: Session['layoutOf'] = (program, ...question) =>
      session.layoutOf(built.get(program)?.name ?? program, ...question);
    const resolved = await resolveSteps({ devices: session.devices, layoutOf }, file, {
      programs,
      parameters: this.parametersOf(configuration),
    });
    return { ...resolved, programs: original.workload.programs };
  }

  /** A `local` argument whose size was guessed follows the group's size. */
  private argumentsFor(
    { args }: KernelOperation,
    local: Configuration['local'],
  ): KernelOperation['args'] {
    if (!this.subject.local || !local) return args;
    const growth = productOf(local) / productOf(this.subject.local);
    return args.map((arg, place) =>
      arg.kind === 'local' && this.original.form?.args[place].guessed
        ? { ...arg, bytes: Math.ceil(arg.bytes * growth) }
        : arg,
    );
  }
}
