import { shuffle } from 'd3';
import { median } from '#core/base/quantiles.ts';
import { judge } from '#core/studies/compare/judge.ts';
import type { Comparison } from '#core/studies/compare/model.ts';
import { ClscopeError } from '#core/base/errors.ts';
import type { CommonEvent } from '#core/protocol/jobs/job.ts';
import { planFor } from '#core/workload/ordering/index.ts';
import type { Plan } from '#core/workload/plan/model.ts';
import { countOf } from '#core/base/units.ts';
import type { CaptureEvent } from '#core/capture/events.ts';
import type { Workload } from '#core/workload/plan/workload.ts';
import type { PreparedPlan, Session } from '../../../backends/session.ts';
import { tolerancesOf } from '../run/expectations.ts';
import { type Deviations, Reference } from './reference.ts';

/** Unless the user names a number: this many, or as few as the least where time runs out. */
const ROUNDS = { usual: 20, least: 10, withinMs: 60_000 };
/** Runs of the reference before any other, and again before another is called wrong. */
const REFERENCE_RUNS = { first: 2, onDoubt: 8 };
/** Beyond this, checking outputs may take no longer than running does. */
const FREE_CHECKING_MS = 3000;
const CAPTURE = { tries: 5, closeEnough: 0.05 };

interface Entry {
  plan: Plan;
  /** Null where the device refused the plan. */
  prepared: PreparedPlan | null;
  refusal?: string;
  samplesNs: number[];
  deviations: Deviations;
}

export interface ContestSetting {
  session: Session;
  workload: Workload;
  plans: Plan[];
  rounds?: number;
  emit(event: CommonEvent): void;
}

function enter(session: Session, plan: Plan): Entry {
  const entry: Entry = { plan, prepared: null, samplesNs: [], deviations: new Map() };
  try {
    return { ...entry, prepared: session.prepare(plan) };
  } catch (error) {
    if (!(error instanceof ClscopeError) || error.failure.kind !== 'unsupported') throw error;
    return { ...entry, refusal: error.message };
  }
}

async function timeOnce(
  prepared: PreparedPlan,
  onCapture?: (event: CaptureEvent) => void,
): Promise<number> {
  return (await prepared.run({ warmUps: 0, repeats: 1, onCapture })).elapsedNs[0];
}

/** Each round runs every plan once, in a fresh order, so that drift and neighbours favour none. */
async function playRounds(
  { rounds, emit }: ContestSetting,
  entries: Entry[],
  reference: Reference,
): Promise<{ played: number; checked: number }> {
  const total = rounds ?? ROUNDS.usual;
  const began = performance.now();
  let checkingMs = 0;
  let checked = 0;
  let played = 0;
  while (played < total) {
    const spentMs = performance.now() - began;
    if (rounds === undefined && played >= ROUNDS.least && spentMs > ROUNDS.withinMs) break;
    // A race shows only now and then, so outputs are checked in as many rounds as time allows.
    const checks = checkingMs <= FREE_CHECKING_MS || checkingMs <= spentMs / 2;
    emit({ kind: 'progress', label: `Round ${played + 1} of ${total}`, done: played, total });
    for (const { prepared, samplesNs, deviations } of shuffle([...entries])) {
      if (!prepared) continue;
      samplesNs.push(await timeOnce(prepared));
      const checkBegan = performance.now();
      if (checks) reference.noteRun(deviations);
      checkingMs += performance.now() - checkBegan;
    }
    played++;
    checked += Number(checks);
  }
  return { played, checked };
}

/** Tracing slows a run, so the rounds go without, and this picks a traced run like their median. */
async function captureTypical(prepared: PreparedPlan, medianNs: number): Promise<CaptureEvent[]> {
  let best = { distance: Infinity, events: [] as CaptureEvent[] };
  for (let tries = 0; tries < CAPTURE.tries && best.distance > CAPTURE.closeEnough; tries++) {
    const events: CaptureEvent[] = [];
    const elapsedNs = await timeOnce(prepared, (event) => events.push(event));
    const distance = Math.abs(elapsedNs / medianNs - 1);
    if (distance < best.distance) best = { distance, events };
  }
  return best.events;
}

/** Warms up, times and checks the plans, and emits a capture of each that ran. */
export async function holdContest(setting: ContestSetting): Promise<Comparison> {
  const { session, workload, plans, emit } = setting;
  emit({ kind: 'progress', label: 'Running in order, for reference' });
  const tolerances = await tolerancesOf(session, workload);
  const inOrder = session.prepare(planFor(workload, 'in-order'));
  await timeOnce(inOrder);
  const reference = new Reference(session, workload, tolerances);
  async function rerunReference(runs: number): Promise<void> {
    for (let run = 0; run < runs; run++) {
      await timeOnce(inOrder);
      reference.noteOwnRun();
    }
  }
  await rerunReference(REFERENCE_RUNS.first);

  const entries = plans.map((plan) => enter(session, plan));
  for (const { plan, prepared, deviations } of entries) {
    if (!prepared) continue;
    emit({ kind: 'progress', label: `Warming up ${plan.ordering}` });
    await timeOnce(prepared);
    reference.noteRun(deviations);
  }
  const { played, checked } = await playRounds(setting, entries, reference);
  if (entries.some(({ deviations }) => reference.faultOf(deviations)))
    await rerunReference(REFERENCE_RUNS.onDoubt);

  for (const [trace, { plan, prepared, samplesNs }] of entries.entries()) {
    if (!prepared) continue;
    emit({
      kind: 'progress',
      label: `Tracing ${plan.ordering}`,
      done: trace,
      total: entries.length,
    });
    for (const event of await captureTypical(prepared, median(samplesNs)))
      emit({ kind: 'capture', trace, event });
    const meta = { title: workload.title, ordering: plan.ordering };
    emit({ kind: 'capture', trace, event: { kind: 'describe', meta } });
    prepared.release();
  }
  inOrder.release();

  const contenders = entries.map(({ plan, prepared, refusal, samplesNs, deviations }) => {
    const fault = refusal ?? reference.faultOf(deviations);
    return { name: plan.ordering, samplesNs, outputsMatch: prepared ? !fault : null, fault };
  });
  const allowances = reference.describeTolerances();
  return judge(contenders, [
    `${countOf(played, 'shuffled round')} after a warm-up, timed from the first enqueue until every queue had finished. The intervals hold together at 95%.`,
    [
      `Outputs were checked against the in-order result in ${checked === played ? 'every round' : countOf(checked, 'round')}.`,
      ...(allowances.length > 0 ? allowances : ['They had to match exactly.']),
    ].join(' '),
  ]);
}
