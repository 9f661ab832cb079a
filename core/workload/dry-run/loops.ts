/** A loop of a million turns is not followed through. Where its counters move evenly, it is leapt. */
import { firstLane, type Value } from './arithmetic.ts';
import type { Memories } from './memories.ts';

export type Run = () => Value;

/** What a loop needs of the interpreter. */
export interface Flow {
  slots: Value[];
  memories: Memories;
  leaving: 'break' | 'continue' | 'return' | null;
  work: number;
  /** How many turns of a loop are followed before it may be leapt. */
  plainTurns: number;
  isEndless: boolean;
  spend(): void;
}

interface Loop {
  test: Run;
  body: Run;
  next: Run;
  /** For a test `a != b`, which a leap would miss: a - b. */
  gap?: Run;
  slots: number[];
  mayLeave: boolean;
}

/** Enough for a counter that doubles or halves. */
const MOST_TURNS = 70;
const TURNS_OF_AN_UNKNOWN_TEST = 2;
const HORIZON = 2 ** 27;
/** The last turns are followed too, and each leap covers half of the way to them. */
const LAST_TURNS = 2;

/** False once the loop has ended. */
function turn({ test, body, next }: Loop, flow: Flow, number: number): boolean {
  flow.spend();
  const holds = firstLane(test());
  if (holds === 0 || (Number.isNaN(holds) && number >= TURNS_OF_AN_UNKNOWN_TEST)) return false;
  body();
  if (flow.leaving === 'continue') flow.leaving = null;
  if (!flow.leaving) next();
  const goesOn = !flow.leaving;
  if (flow.leaving === 'break') flow.leaving = null;
  return goesOn;
}

/** How many more turns it makes if each moves the variables by `deltas`. Null for no end. */
function turnsLeft(loop: Loop, flow: Flow, deltas: number[]): number | null {
  const { slots, memories, work } = flow;
  const now = loop.slots.map((slot) => slots[slot]);
  const place = (turns: number): void =>
    loop.slots.forEach((slot, at) => {
      slots[slot] = deltas[at] ? firstLane(now[at]) + turns * deltas[at] : now[at];
    });
  let side: number | undefined;
  function goesOn(turns: number): boolean {
    place(turns);
    const sign = loop.gap && Math.sign(firstLane(loop.gap()));
    if (sign !== undefined && sign !== (side ??= sign)) return false;
    place(turns);
    const holds = loop.mayLeave ? turn(loop, flow, Infinity) : !!firstLane(loop.test());
    flow.leaving = null;
    return holds;
  }
  memories.muted++;
  let [low, high] = [-1, 0];
  while (high <= HORIZON && goesOn(high)) [low, high] = [high, high * 4 + 3];
  const hasEnd = high <= HORIZON;
  while (hasEnd && high - low > 1) {
    const middle = (low + high) >> 1;
    if (goesOn(middle)) low = middle;
    else high = middle;
  }
  memories.muted--;
  place(0);
  flow.work = work;
  return hasEnd ? high : null;
}

export function runLoop(loop: Loop, flow: Flow): Value {
  const { slots } = flow;
  const read = (): number[] => loop.slots.map((slot) => firstLane(slots[slot]));
  const history: number[][] = [];
  let isSteady = false;
  for (let number = 0; ; number++) {
    const before = flow.work;
    if (!turn(loop, flow, number)) return NaN;
    // No search finds a break at one exact turn, so for the sizes such a loop is followed on.
    const mayGoOn = loop.mayLeave && isSteady && flow.plainTurns > 0;
    if (number >= MOST_TURNS + flow.plainTurns && !mayGoOn) break;
    if (number < flow.plainTurns || history.length > 2 || history.push(read()) < 3) continue;

    const [first, second, third] = history;
    const deltas = third.map((value, at) => value - second[at]);
    const even = deltas.map((delta, at) => (delta === second[at] - first[at] ? delta : 0));
    isSteady = even.every((delta, at) => delta === deltas[at] || Number.isNaN(deltas[at]));
    const workPerTurn = flow.work - before;
    let left = turnsLeft(loop, flow, even) ?? 0;
    // The turn in the middle may take a branch that neither the first nor the last do.
    for (const share of [0.5, 1]) {
      const leap = Math.floor((left - LAST_TURNS) * share);
      if (leap < 1) break;
      loop.slots.forEach((slot, at) => {
        if (even[at]) slots[slot] = firstLane(slots[slot]) + leap * even[at];
      });
      flow.work += leap * workPerTurn;
      if (!turn(loop, flow, number)) return NaN;
      left -= leap + 1;
    }
  }
  // One whose end rests on values that were made up may well end on real ones.
  if (isSteady && !loop.mayLeave && !flow.memories.muted) flow.isEndless = true;
  return NaN;
}
