/** The target as the user has it: loaded, and run for the time to beat and the output to match. */
import { greatest } from 'd3';
import { ClscopeError, inputError } from '#core/base/errors.ts';
import { median } from '#core/base/quantiles.ts';
import { suggest } from '#core/base/suggest.ts';
import type { JobRequest } from '#core/protocol/jobs/index.ts';
import { withDefines } from '#core/studies/tune/build-options.ts';
import { namedDimensions, type Dimension } from '#core/studies/tune/dimensions.ts';
import { DEFAULT_REPEATS, type Subject } from '#core/studies/tune/model.ts';
import { Restrictions } from '#core/studies/tune/restrictions.ts';
import { Space } from '#core/studies/tune/space.ts';
import { Uses, type Setting } from '#core/studies/tune/uses.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import type { Target } from '#core/workload/form/target.ts';
import { gatherSources } from '#system/sources.ts';
import type { Session } from '../../../backends/session.ts';
import type { JobContext } from '../context.ts';
import { checkExpectations, tolerancesOf } from '../run/expectations.ts';
import { watchForIdleKernel } from '../run/idle-kernel.ts';
import { buildTarget, type BuiltTarget } from '../target/build.ts';
import { loadBuilt, type LoadedTarget } from '../target/load.ts';
import { digestOfInputs } from './basis.ts';
import { Bench, type KernelId } from './bench.ts';
import { Outputs } from './outputs.ts';

type Request = JobRequest<'tune'>;

interface Loaded extends Pick<LoadedTarget, 'workload' | 'form'> {
  target: Target;
  built: BuiltTarget;
}

export interface Original extends Loaded {
  bench: Bench;
  outputs: Outputs;
  subject: Subject;
  /** The kernel whose time counts. Null: all of them. */
  timed: KernelId | null;
  setting: Setting;
  uses: Uses;
  /** The parameters and the macros that are swept. */
  named: Dimension[];
  /** Whether they reach beyond the build options, so that each configuration has its own steps. */
  movesSizes: boolean;
  inputsDigest: string;
  /** Of one whole run, with its check. */
  runSeconds: number;
  notes: string[];
}

const REFERENCE_RUNS = 3;
const COPIES = { ofTransferred: 1, forReference: 'written' } as const;

/** The first values of the macros that meet the conditions, as far as those can be told unbuilt. */
function firstDefines(
  { defines = {}, where = [], target }: Request,
  { devices }: Session,
): Record<string, string> {
  const dimensions = Object.entries(defines).map(([name, values]) => ({
    kind: 'define' as const,
    name,
    values,
  }));
  const known = {
    parameters: new Map<string, string>(),
    options: target.form?.options ?? '',
    source: '',
  };
  const restrictedBy = (texts: string[]) => new Restrictions(texts, dimensions, known, devices[0]);
  const usable = where.filter((text) => {
    try {
      return Boolean(restrictedBy([text]));
    } catch {
      return false;
    }
  });
  const space = new Space(dimensions, restrictedBy(usable), null);
  return space.configurationAt(space.points[0]).defines;
}

/** A source or a form that is incomplete without its macros starts from their first values. */
async function load(request: Request, context: JobContext<'tune'>): Promise<Loaded> {
  let opened: Promise<Session> | undefined;
  const once: JobContext<'tune'> = {
    ...context,
    openSession: (...wishes) => (opened ??= context.openSession(...wishes)),
  };
  async function loadAs(target: Target, reporter = once): Promise<Loaded> {
    const built = await buildTarget(target, reporter);
    return { ...(await loadBuilt(target, built, reporter, COPIES)), target, built };
  }
  const { target, defines = {} } = request;
  try {
    return await loadAs(target);
  } catch (error) {
    const mayLackMacros =
      error instanceof ClscopeError && ['build', 'input'].includes(error.failure.kind);
    const hasMacros = kindOfTarget(target.path) !== 'workload' && Object.keys(defines).length > 0;
    if (!mayLackMacros || !hasMacros || !opened) throw error;
    const options = withDefines(target.form?.options ?? '', firstDefines(request, await opened));
    // What was measured stays the form as the user has it, or the tuning would be out of date at once.
    const emit: typeof context.emit = (event) => {
      if (event.kind !== 'measuring') context.emit(event);
    };
    return loadAs({ ...target, form: { ...target.form, options } }, { ...once, emit });
  }
}

function sourcesOf({ specs }: BuiltTarget): Map<string, string> {
  return new Map(
    specs.flatMap(({ name, code, options, edits }): [string, string][] => {
      if (code.kind !== 'source') return [];
      const { headers, files } = gatherSources(code.files, options, edits);
      return [[name, [...headers, ...files].map(({ text }) => text).join('\n')]];
    }),
  );
}

async function refuseWrongOriginal(session: Session, { workload }: Loaded): Promise<void> {
  await checkExpectations(session, workload).catch((error: unknown) => {
    if (!(error instanceof ClscopeError)) throw error;
    const hint =
      'Each configuration is held against the workload as it stands, so mend that first.';
    throw new ClscopeError({ ...error.failure, hint });
  });
}

export async function measureOriginal(
  request: Request,
  context: JobContext<'tune'>,
): Promise<Original> {
  const loaded = await load(request, context);
  const { built, workload, form, target } = loaded;
  const { session } = built;
  const bench = new Bench(session, workload);
  const launched = [
    ...new Map(
      bench.launches.map(({ operation }) => [
        `${operation.program} ${operation.kernel}`,
        operation,
      ]),
    ).values(),
  ];
  const kernels = [...new Set(launched.map(({ kernel }) => kernel))];
  const candidates = launched.filter(({ kernel }) => kernel === (request.kernel ?? kernel));
  if (candidates.length === 0) {
    if (request.kernel === undefined) throw inputError('This workload has no kernel step to tune.');
    throw inputError(
      `No step launches a kernel named "${request.kernel}".`,
      suggest(request.kernel, kernels),
    );
  }

  context.emit({ kind: 'progress', label: 'Timing the kernel as it is' });
  const tolerances = await tolerancesOf(session, workload, request.tolerance);
  const inputsDigest = digestOfInputs(session, workload);
  const checkForIdleKernel = watchForIdleKernel(session, workload, form);
  const announce = ({ limitSeconds } = request) => {
    if (limitSeconds) context.emit({ kind: 'original', limitSeconds });
  };
  return bench.use(async (run) => {
    announce();
    const timesOf = await run({ warmUps: 1, repeats: request.repeat ?? DEFAULT_REPEATS });
    const idleNotes = checkForIdleKernel().map(({ message }) => message);
    const launch = greatest(candidates, (each) => median(timesOf(each))) ?? candidates[0];
    const at = built.specs.findIndex(({ name }) => name === launch.program);
    const setting: Setting = {
      file: built.file,
      form,
      overrides: target.parameters ?? {},
      device: session.devices[0],
      kernels: built.programs.flatMap((program) => program.kernels),
      program: built.specs[at],
      sources: sourcesOf(built),
    };
    const uses = new Uses(setting);
    const named = namedDimensions(request, setting, uses);
    const sweepsParameters = named.some(({ kind }) => kind === 'parameter');
    const movesSizes = sweepsParameters || named.some(({ name }) => uses.macrosBehind().has(name));

    const isToleranceAsked = request.tolerance !== undefined;
    if (!isToleranceAsked) await refuseWrongOriginal(session, loaded);
    const outputs = new Outputs(session, workload, tolerances, { movesSizes, isToleranceAsked });
    const began = performance.now();
    for (let count = 0; count < REFERENCE_RUNS; count++) {
      announce();
      await run({});
      outputs.noteOwnRun();
    }
    const runSeconds = (performance.now() - began) / 1000 / REFERENCE_RUNS;

    const timesAll = sweepsParameters && request.kernel === undefined && launched.length > 1;
    const timed = timesAll ? null : launch;
    const subject: Subject = {
      kernel: launch.kernel,
      kernels,
      ...(timesAll && { timed: kernels }),
      program: launch.program,
      device: session.devices[0].name,
      global: launch.range.global,
      local: launch.range.local ?? null,
      medianNs: median(timesOf(timed)),
    };
    const notes = [...idleNotes, ...outputs.notes];
    const measured = { bench, outputs, subject, timed, inputsDigest, runSeconds, notes };
    return { ...loaded, ...measured, setting, uses, named, movesSizes };
  });
}
