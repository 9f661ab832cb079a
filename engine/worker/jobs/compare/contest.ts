import { max, shuffle } from 'd3';
import { median } from '#core/base/quantiles.ts';
import type { Contender } from '#core/studies/compare/model.ts';
import type { CommonEvent } from '#core/protocol/jobs/job.ts';
import { countOf } from '#core/base/units.ts';
import type { CaptureEvent } from '#core/capture/events.ts';
import type { TraceMeta } from '#core/trace/model.ts';
import type { PreparedPlan } from '../../../backends/session.ts';
import type { Deviations, Holder, Reference } from './reference.ts';

/** Unless the user names a number: this many, or as few as the least where time runs out. */
const ROUNDS = { usual: 20, least: 10, withinMs: 60_000 };
/** Runs of the reference before any other, and again before another is called wrong. */
const REFERENCE_RUNS = { first: 2, onDoubt: 8 };
/** Beyond this, checking outputs may take no longer than running does. */
const FREE_CHECKING_MS = 3000;
const CAPTURE = { tries: 5, closeEnough: 0.05 };

type OnCapture = (event: CaptureEvent) => void;
/** Runs something once from restored memory, and gives its time. */
export type Timer = (onCapture?: OnCapture) => Promise<number>;

/** An ordering or a version. */
export interface Entrant {
  name: string;
  /** What its trace says of it. */
  meta: TraceMeta;
  /** Null where the device refused it. */
  time: Timer | null;
  /** Known before the first round. */
  fault?: string;
  /** Absent where it runs in the reference's session. */
  holder?: Holder;
}

/** What the entrants' outputs are held against. */
export interface Standard {
  /** As in "differs from the in-order result". */
  name: string;
  reference: Reference;
  time: Timer;
}

export interface ContestSetting {
  entrants: Entrant[];
  standard: Standard;
  rounds?: number;
  emit(event: CommonEvent): void;
}

export interface Contest {
  contenders: Contender[];
  /** Such as "20 shuffled rounds after a warm-up". */
  played: string;
  /** The rounds in which outputs were checked, such as "every round". */
  checked: string;
}

interface Entry extends Entrant {
  samplesNs: number[];
  deviations: Deviations;
}

/** By the host's clock, from the first enqueue until every queue has finished. */
export function elapsedTimer(prepared: PreparedPlan): Timer {
  return async (onCapture) =>
    (await prepared.run({ warmUps: 0, repeats: 1, onCapture })).elapsedNs[0];
}

/** Each round runs every entry once, in a fresh order, so that drift and neighbours favour none. */
async function playRounds(
  { rounds, standard: { reference }, emit }: ContestSetting,
  entries: Entry[],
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
    for (const { time, samplesNs, deviations, holder } of shuffle([...entries])) {
      if (!time) continue;
      samplesNs.push(await time());
      const checkBegan = performance.now();
      if (checks) reference.noteRun(deviations, holder);
      checkingMs += performance.now() - checkBegan;
    }
    played++;
    checked += Number(checks);
  }
  return { played, checked };
}

/** Tracing slows a run, so the rounds go without, and this picks a traced run like their median. */
async function captureTypical(time: Timer, medianNs: number): Promise<CaptureEvent[]> {
  let best = { distance: Infinity, events: [] as CaptureEvent[] };
  for (let tries = 0; tries < CAPTURE.tries && best.distance > CAPTURE.closeEnough; tries++) {
    const events: CaptureEvent[] = [];
    const elapsedNs = await time((event) => events.push(event));
    const distance = Math.abs(elapsedNs / medianNs - 1);
    if (distance < best.distance || tries === 0) best = { distance, events };
  }
  return best.events;
}

function contenderOf(entry: Entry, { name: against, reference }: Standard): Contender {
  const { name, time, samplesNs, deviations } = entry;
  const difference = reference.faultOf(deviations, against);
  const fault = entry.fault ?? difference;
  const worst = max(deviations.values(), ({ worst }) => worst) ?? 0;
  const isOnlyOff = difference !== undefined && fault === difference && Number.isFinite(worst);
  return {
    ...{ name, samplesNs, outputsMatch: time ? !fault : null, fault },
    ...(isOnlyOff && { outputError: worst }),
  };
}

/** Warms up, times and checks the entrants, and emits a capture of each that ran. */
export async function holdContest(setting: ContestSetting): Promise<Contest> {
  const { entrants, standard, emit } = setting;
  const { reference } = standard;
  async function rerunReference(runs: number): Promise<void> {
    for (let run = 0; run < runs; run++) {
      await standard.time();
      reference.noteOwnRun();
    }
  }
  await rerunReference(REFERENCE_RUNS.first);

  const entries = entrants.map((each): Entry => ({
    ...each,
    samplesNs: [],
    deviations: new Map(),
  }));
  for (const { name, time, deviations, holder } of entries) {
    if (!time) continue;
    emit({ kind: 'progress', label: `Warming up ${name}` });
    await time();
    reference.noteRun(deviations, holder);
  }
  const { played, checked } = await playRounds(setting, entries);
  if (entries.some(({ deviations }) => reference.faultOf(deviations)))
    await rerunReference(REFERENCE_RUNS.onDoubt);

  for (const [trace, { name, meta, time, samplesNs }] of entries.entries()) {
    if (!time) continue;
    emit({ kind: 'progress', label: `Tracing ${name}`, done: trace, total: entries.length });
    for (const event of await captureTypical(time, median(samplesNs)))
      emit({ kind: 'capture', trace, event });
    emit({ kind: 'capture', trace, event: { kind: 'describe', meta } });
  }
  return {
    contenders: entries.map((entry) => contenderOf(entry, standard)),
    played: `${countOf(played, 'shuffled round')} after a warm-up`,
    checked: checked === played ? 'every round' : countOf(checked, 'round'),
  };
}

/** What outputs had to come within. `runs` are those of the reference, as in "in-order runs". */
export function describeAllowances(reference: Reference, runs: string, asked = 0): string {
  const allowances = [
    ...(asked > 0 ? [`They may differ by ${asked} relative, as asked.`] : []),
    ...reference.describeTolerances(runs),
  ];
  return allowances.join(' ') || 'They had to match exactly.';
}
