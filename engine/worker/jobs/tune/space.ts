/** The space of a request, on this device. */
import type { JobRequest } from '#core/protocol/jobs/index.ts';
import { withDefines } from '#core/studies/tune/build-options.ts';
import { programsOf } from '#core/workload/file/programs.ts';
import { outlineOf } from '#core/studies/tune/dimensions.ts';
import { localSizesToTry } from '#core/studies/tune/local-sizes.ts';
import { DEFAULT_REPEATS, wishes, type SpaceFacts } from '#core/studies/tune/model.ts';
import { Restrictions } from '#core/studies/tune/restrictions.ts';
import { Space } from '#core/studies/tune/space.ts';
import { greatestCommonDivisor } from '#core/workload/file/sizes.ts';
import { fileInArgument } from '#core/workload/form/argument-syntax.ts';
import { basisOf } from './basis.ts';
import type { Original } from './original.ts';

export function spaceFor(
  request: JobRequest<'tune'>,
  original: Original,
): { space: Space; facts: SpaceFacts; notes: string[] } {
  const { built, bench, subject, setting, uses, form } = original;
  const [device] = built.session.devices;
  const program = built.programs[built.specs.indexOf(setting.program)];
  const limits = program.kernels.find(({ name }) => name === subject.kernel)?.limits;
  const required = limits?.requiredWorkGroupSize?.slice(0, subject.global.length);

  /** Those that suit every launch. Whether a large group really runs is left to the driver to say. */
  function legalLocals() {
    const globals = bench.launchesOf(subject).map(({ operation }) => operation.range.global);
    if (globals.some(({ length }) => length !== globals[0].length)) return [null];
    const common = globals.reduce((a, b) =>
      a.map((size, axis) => greatestCommonDivisor(size, b[axis])),
    );
    const kernel = { maxWorkGroupSize: device.maxWorkGroupSize, requiredWorkGroupSize: null };
    return localSizesToTry(common, { kernel, device, nonUniform: program.nonUniformWorkGroups });
  }
  const local = subject.local ?? required ?? null;
  const launch = { kernel: subject.kernel, local, hasRequiredSize: !!required, legalLocals };
  const { dimensions, notes, ...outline } = outlineOf(original.named, request, {
    setting,
    uses,
    launch,
  });
  const { tune, buffers, images, steps } = built.file.document;
  const conditions = [...(tune?.where ?? []), ...(request.where ?? [])];
  const space = new Space(
    dimensions,
    new Restrictions(conditions, dimensions, uses, device),
    local,
  );

  const axes = dimensions.map(({ kind, name }) => ({ kind, name }));
  const guesses = form?.args.filter(({ guessed, info }) => guessed && info.kind !== 'local') ?? [];
  const fields = form
    ? [
        form.grid.written ? form.grid : form.global,
        ...(outline.local === 'own' ? [form.local] : []),
        form.offset,
        ...form.args,
      ]
    : [];
  // What is swept is left out, so that a tuning can go on after its best so far was applied.
  const sweptAs = (kind: string) => axes.flatMap((axis) => (axis.kind === kind ? axis.name : []));
  const unset = Object.fromEntries(
    sweptAs('define')
      .sort()
      .map((name) => [name, '']),
  );
  const basis = basisOf(built.session, {
    fields: fields.map(
      ({ written, text }) => written ?? text.replace(fileInArgument(text) ?? '', ''),
    ),
    workload: [buffers, images, steps],
    parameters: [...uses.parameters].filter(([name]) => !sweptAs('parameter').includes(name)),
    sources: [...setting.sources.values(), original.inputsDigest],
    options: programsOf(built.file).map(({ options }) => withDefines(options, unset)),
    timed: subject.timed ?? subject.kernel,
    axes: axes.map(({ kind, name }) => `${kind} ${name}`).sort(),
    checks: [request.tolerance, request.repeat ?? DEFAULT_REPEATS],
  });
  const facts: SpaceFacts = {
    asked: wishes.parse(request),
    axes,
    size: space.size,
    ...outline,
    basis,
  };
  if (form && original.movesSizes)
    facts.guesses = Object.fromEntries(guesses.map(({ info, text }) => [info.name, text]));
  return { space, facts, notes };
}
