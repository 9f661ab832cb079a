/** The runs that explain one launch, each only after the one before has shown it to be safe. */
import { sum } from 'd3';
import { ClscopeError } from '#core/base/errors.ts';
import type { CommonEvent } from '#core/protocol/jobs/job.ts';
import { isAccess } from '#core/studies/explain/copy/model.ts';
import { cyclesOfMemory } from '#core/studies/explain/counting/cycles.ts';
import { estimate, RUN_BITS, type Evidence } from '#core/studies/explain/counting/estimate.ts';
import { Grid } from '#core/studies/explain/counting/grid.ts';
import { sumUp } from '#core/studies/explain/counting/lines.ts';
import { barrierProblems, strayProblems } from '#core/studies/explain/counting/problems.ts';
import { raceProblems } from '#core/studies/explain/counting/races.ts';
import { chooseSample, thinned, trialSample } from '#core/studies/explain/counting/sample.ts';
import { localSizeIn, talliesIn, type Tallies } from '#core/studies/explain/counting/tallies.ts';
import { modelOfDevice, type DeviceModel } from '#core/studies/explain/device-models.ts';
import { findingsOf } from '#core/studies/explain/findings/index.ts';
import type { Counts, KernelExplanation, Place } from '#core/studies/explain/model.ts';
import { productOf } from '#core/workload/file/sizes.ts';
import { CopyRunner, type CopyLaunch } from './copy-runner.ts';
import { runPlain } from './plain-run.ts';

type Subject = CopyLaunch & { model: DeviceModel; emit(event: CommonEvent): void };

interface Wishes {
  problemsOnly?: boolean;
  repeat?: number;
}

const MOST_LOGS = 4;

export function unexplained(
  { session, device, kernel, model }: Omit<Subject, 'copy'>,
  { file, line }: Place,
): KernelExplanation {
  const { global, local = [] } = kernel.range;
  return {
    ...{ name: kernel.kernel, step: kernel.name, program: kernel.program, file, line },
    model: model.name,
    isOwnModel: model.name === modelOfDevice(session.devices[device]),
    ...{
      global,
      local,
      groups: local.length > 0 ? new Grid(global, local).groups : 0,
      sampledGroups: 0,
    },
    ...{ sampleError: null, durationNs: null, totals: null, whyNoCounts: null, lines: [] },
    ...{
      countedBytes: null,
      leastBytes: null,
      notCounted: [],
      notes: [],
      problems: [],
      findings: [],
    },
  };
}

async function gatherEvidence(
  { copy, model }: Subject,
  runner: CopyRunner,
  grid: Grid,
  tallies: Tallies,
): Promise<Evidence> {
  let sample = chooseSample(copy, grid, tallies);
  for (let attempt = 0; attempt < MOST_LOGS; attempt++) {
    const { log, wanted } = await runner.log('log', sample, grid, model.warp ? 0 : RUN_BITS);
    if (wanted <= sample.capacity)
      return {
        copy,
        grid,
        placements: runner.placements,
        executions: tallies.executions,
        sample,
        log,
      };
    // The sample has more than its share of the work.
    const seen = copy.probes.map(() => 0);
    for (let event = 0; event < log.count; event++) seen[log.probe(event)] += wanted / log.count;
    sample = thinned(copy, sample, seen);
  }
  throw new ClscopeError({
    kind: 'unsupported',
    message: 'It does more work each time that it runs, and no log holds that.',
  });
}

/** An image's pixels are not marked, so each access is taken to reach a new one, until all are reached. */
function imageBytes({ kernel, memories }: Subject, { imageReads, imageWrites }: Counts): number {
  const reached = (ranges: typeof kernel.reads, accesses: number): number => {
    const images = memories
      .filter((each) => each.kind === 'image')
      .filter(({ name }) => ranges.some(({ memory }) => memory === name));
    const pixels = sum(images, ({ size }) => productOf(size));
    return pixels && sum(images, ({ bytes }) => bytes) * Math.min(1, accesses / pixels);
  };
  return Math.round(reached(kernel.reads, imageReads) + reached(kernel.writes, imageWrites));
}

function withCounts(
  subject: Subject,
  found: KernelExplanation,
  evidence: Evidence,
  touchedBytes: number,
): KernelExplanation {
  const { session, device, model, copy, kernel } = subject;
  const { estimates, error } = estimate(evidence, model);
  const { cycles, countedBytes, ...summed } = sumUp(evidence, estimates, model);
  const inImages = imageBytes(subject, summed.totals);
  const leastBytes = touchedBytes + inImages;
  const computeUnits = found.isOwnModel ? session.devices[device].computeUnits : model.computeUnits;
  const missed = copy.probes
    .filter((_, at) => estimates[at].executions > 0 && !estimates[at].pattern)
    .filter(isAccess)
    .map(({ file, line, text }) => ({
      file,
      line,
      what: `The traffic of ${text}, which the sample never met`,
    }));
  const notes = [...found.notes];
  const isGroupSizeKnown = found.isOwnModel || kernel.range.local !== undefined;
  if (!isGroupSizeKnown)
    notes.push(
      'This device’s driver chose the size of a group, and another would choose differently. Give one.',
    );
  if (
    !copy.probes.some(
      ({ kind }, at) => /store|atomic/.test(kind) && estimates[at].executions > 0,
    ) &&
    summed.totals.imageWrites === 0
  )
    notes.push('It wrote nothing, so its arguments may not be what it expects.');
  return {
    ...found,
    ...summed,
    sampleError: error,
    countedBytes: countedBytes + inImages,
    leastBytes,
    notCounted: [...copy.notCounted, ...missed],
    notes,
    findings: findingsOf({
      evidence,
      estimates,
      model,
      computeUnits,
      isGroupSizeKnown,
      cycles: cycles + cyclesOfMemory(leastBytes),
    }),
  };
}

async function explainWith(
  subject: Subject,
  runner: CopyRunner,
  { problemsOnly, repeat }: Wishes,
): Promise<KernelExplanation> {
  const { copy, kernel } = subject;
  const { global, local, offset } = kernel.range;
  const announce = (label: string): void => subject.emit({ kind: 'progress', label });
  const gridOf = (results?: Uint32Array): Grid =>
    new Grid(
      global,
      local ?? localSizeIn(results ?? new Uint32Array(), copy, global.length),
      offset,
    );
  const blank = ({ local, groups }: Grid, sampledGroups: number) => ({
    ...unexplained(subject, copy),
    local,
    groups,
    sampledGroups,
  });

  if (copy.probes.some((probe) => probe.kind === 'barrier' && probe.byTrial)) {
    announce(`Checking the barriers of ${kernel.name}`);
    const grid = gridOf(local ? undefined : await runner.idle());
    const sample = trialSample(copy, grid);
    const problems = barrierProblems(
      (await runner.log('trial', sample, grid)).log,
      copy,
      grid,
      true,
    );
    const whyNoCounts =
      'It was not run, since a barrier that only some work-items reach can hang the device.';
    if (problems.length > 0)
      return { ...blank(grid, sample.regular.length), problems, whyNoCounts };
  }

  announce(`Counting ${kernel.name}`);
  const { results, touchedBytes } = await runner.count();
  const [grid, tallies] = [gridOf(results), talliesIn(results, copy)];
  const strays = strayProblems(tallies.strays, copy, grid, runner.placements);
  const runsPlain = strays.length === 0 && !problemsOnly;
  if (runsPlain) announce(`Timing ${kernel.name}`);
  const plain = runsPlain ? await runPlain(subject, runner, repeat) : null;

  announce(`Logging a sample of ${kernel.name}`);
  const evidence = await gatherEvidence(subject, runner, grid, tallies);
  const { sample, log } = evidence;
  const found: KernelExplanation = {
    ...blank(grid, sample.regular.length + sample.extra.length),
    durationNs: plain?.durationNs ?? null,
    notCounted: copy.notCounted,
    problems: [...strays, ...barrierProblems(log, copy, grid, false), ...raceProblems(evidence)],
  };
  if (copy.groupsCooperate)
    found.notes.push(
      'Its groups order themselves with atomics or fences, so races between groups were not looked for.',
    );
  if (strays.length > 0)
    return {
      ...found,
      whyNoCounts: 'The plain kernel was not run, since it leaves its memory. Mend that first.',
    };
  if (!plain) return { ...found, whyNoCounts: 'Only problems were looked for.' };
  if (plain.difference && !copy.dependsOnOrder)
    return {
      ...found,
      whyNoCounts: `The copy does not behave as the kernel does: ${plain.difference}`,
    };
  if (plain.difference)
    found.notes.push(
      'Its output follows the order of its atomics, so the copy’s could not be checked against it.',
    );
  return withCounts(subject, found, evidence, touchedBytes);
}

export async function explainLaunch(subject: Subject, wishes: Wishes): Promise<KernelExplanation> {
  const runner = new CopyRunner(subject);
  try {
    return await explainWith(subject, runner, wishes);
  } finally {
    runner.release();
  }
}
