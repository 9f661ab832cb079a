import { ClscopeError, inputError, unsupported, type Failure } from '#core/base/errors.ts';
import { DEVICE_MODELS, modelOfDevice } from '#core/studies/explain/device-models.ts';
import type { KernelExplanation } from '#core/studies/explain/model.ts';
import { prerequisitesOf } from '#core/studies/work-groups/prerequisites.ts';
import { planFor } from '#core/workload/ordering/index.ts';
import type { JobHandler } from './context.ts';
import { explainLaunch, unexplained } from './explain/explain-launch.ts';
import { addHardware, explainByHardware } from './explain/hardware.ts';
import { placeKernel } from './place-kernel.ts';
import { guessesOf } from './run/idle-kernel.ts';
import { loadTarget } from './target/load.ts';
import { chooseSteps, MOST_STEPS } from './work-groups/measure.ts';

const withHint = ({ message, hint }: Failure): string => (hint ? `${message} ${hint}` : message);

export const handleExplain: JobHandler<'explain'> = async (request, context) => {
  const { target, copies = { made: [], refused: [] }, problemsOnly, repeat } = request;
  const hostCopies = { ofTransferred: 1, forReference: 'written' } as const;
  const { session, workload, programs, form } = await loadTarget(target, context, hostCopies);
  const emit = context.emit.bind(context);
  if (form) emit({ kind: 'guessed', guesses: guessesOf(form) });
  const { memories } = workload;
  const isCuda = session.devices[0].api === 'cuda';
  const wantsHardware = isCuda || (request.hardware && !problemsOnly);
  if (isCuda && (request.model ?? 'nvidia') !== 'nvidia')
    throw inputError(
      'A CUDA kernel is explained by its GPU’s own counters, and by no other model.',
    );
  const plan = planFor(workload, 'in-order');
  const steps = chooseSteps(plan, request.step);
  if (steps.length === 0)
    throw inputError('This workload has no kernel step, and so nothing to explain.');

  const kernels: KernelExplanation[] = [];
  /** A kernel that strays or hangs cannot be run to give a later one its inputs. */
  const unsafe = new Set<string>();
  for (const [command, kernel] of steps.slice(0, MOST_STEPS)) {
    const { device } = plan.queues[plan.commands[command].queue];
    const earlier = plan.commands.slice(0, command).map(({ operation }) => operation);
    const prerequisites = prerequisitesOf(kernel, earlier, memories);
    const model = DEVICE_MODELS[request.model ?? modelOfDevice(session.devices[device])];
    const launch = { session, device, memories, kernel, prerequisites, model, emit };
    const isOwn = (each: { program: string; kernel?: string }): boolean =>
      each.program === kernel.program && (each.kernel ?? kernel.kernel) === kernel.kernel;
    const copy = copies.made.find(isOwn);
    const faulty = prerequisites.find(({ name }) => unsafe.has(name));

    const { code } = workload.programs.filter(({ name }) => name === kernel.program)[0];
    const start = { file: code.kind === 'source' ? code.files[0].path : code.path, line: 1 };

    let found: KernelExplanation;
    try {
      const message = faulty
        ? `Its inputs come from ${faulty.name}, whose problems must be mended first.`
        : (copies.refused.find(isOwn)?.reason ?? 'clang did not find it in the source.');
      if (isCuda && problemsOnly)
        throw unsupported(
          'Only OpenCL kernels are checked for problems.',
          'For CUDA, use compute-sanitizer.',
        );
      if (faulty || (!copy && !wantsHardware)) throw unsupported(message);
      const blank = {
        ...unexplained(launch, start),
        notes: isCuda ? [] : [`No copy was counted. ${message}`],
      };
      found = copy
        ? await explainLaunch({ ...launch, copy }, { problemsOnly, repeat })
        : await explainByHardware(launch, blank, repeat);
    } catch (error) {
      if (!(error instanceof ClscopeError)) throw error;
      const { failure } = error;
      if (steps.length === 1)
        throw new ClscopeError({
          ...failure,
          message: `${kernel.kernel} cannot be explained. ${failure.message}`,
        });
      found = {
        ...unexplained(launch, copy ?? start),
        whyNoCounts: withHint(failure),
      };
    }
    if (wantsHardware && found.totals && !found.hardware) {
      const counted = found;
      found = await addHardware(launch, counted).catch((error: unknown) => {
        if (!(error instanceof ClscopeError)) throw error;
        return { ...counted, whyNoHardware: withHint(error.failure) };
      });
    }
    if (found.problems.some(({ kind }) => !kind.endsWith('race'))) unsafe.add(kernel.name);
    if (kernels.length === MOST_STEPS - 1 && steps.length > MOST_STEPS)
      found.notes.push(
        `${steps.length - MOST_STEPS} more kernel steps follow. Name one to explain it.`,
      );

    const limits = programs
      .find(({ name }) => name === kernel.program)
      ?.kernels.find(({ name }) => name === kernel.kernel)?.limits;
    if (limits && found.totals)
      found = await placeKernel(session, found, {
        launch: kernel,
        limits,
        device,
        again: request.measurePeaks && kernels.length === 0,
        emit,
      });
    kernels.push(found);
    emit({ kind: 'explained', kernel: found });
  }
  return { kernels };
};
