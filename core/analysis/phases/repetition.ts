/**
 * Finds the outermost loop in a sequence of symbols. Each symbol that recurs is tried as an anchor
 * that cuts the sequence into turns, rarest first. Turns need only use the same symbols, so the loop
 * of a solver is found although its inner loop runs longer in one turn than in the next.
 */

export interface Sequence {
  symbols: Uint32Array;
  /** Symbols from this one up do the work, and a loop is judged by how many of them it holds. */
  firstWorker: number;
  symbolCount: number;
  /** How likely a turn is to begin with `next` after `previous`. */
  fitOfCut(previous: number, next: number): number;
}

const LEAST_TURNS = 3;
const LEAST_COVERAGE = 0.5;
/** An outer loop wins unless it holds less than this share of what an inner one does. */
const OUTER_PREFERENCE = 0.8;
const LEAST_ALIKE = 0.75;
const MOST_ANCHORS = 24;
const SAMPLED_TURNS = 64;
const MOST_JOINED = 32;

interface Anchor {
  symbol: number;
  /** A run of the symbol, such as the uploads of three planes, makes one cut. */
  byRun: boolean;
  count: number;
  firstAt: number;
}

function anchorsOf({ symbols, symbolCount, firstWorker }: Sequence): Anchor[] {
  const [uses, runs, firstAt] = [0, 1, 2].map(() => new Uint32Array(symbolCount));
  for (let at = 0, previous = -1; at < symbols.length; at++) {
    const symbol = symbols[at];
    if (uses[symbol]++ === 0) firstAt[symbol] = at;
    if (symbol !== previous) runs[symbol]++;
    previous = symbol;
  }
  const anchors: Anchor[] = [];
  for (let symbol = 0; symbol < symbolCount; symbol++) {
    if (uses[symbol] < LEAST_TURNS) continue;
    const anchor = { symbol, firstAt: firstAt[symbol] };
    if (runs[symbol] >= LEAST_TURNS) anchors.push({ ...anchor, byRun: true, count: runs[symbol] });
    if (uses[symbol] > runs[symbol] && symbol >= firstWorker)
      anchors.push({ ...anchor, byRun: false, count: uses[symbol] });
  }
  anchors.sort((a, b) => a.count - b.count || a.firstAt - b.firstAt);
  // The rarest may all belong to the program's start, so the most frequent are tried too.
  if (anchors.length > MOST_ANCHORS)
    anchors.splice(MOST_ANCHORS - 4, anchors.length - MOST_ANCHORS);
  return anchors;
}

interface Turns {
  /** Turn i reaches from `cuts[i]` to `cuts[i + 1]`. What follows the last cut is not a turn yet. */
  cuts: Uint32Array;
  /** For each turn, a bit for each of its symbols. Several symbols share a bit. */
  uses: Int32Array;
}

function cutAt({ symbols }: Sequence, anchor: Anchor, from: number, most: number): Turns {
  const { symbol, byRun } = anchor;
  const cuts = new Uint32Array(most);
  const uses = new Int32Array(most);
  let count = 0;
  for (let at = from, bits = 0; at < symbols.length && count < most; at++) {
    if (symbols[at] === symbol && !(byRun && at > 0 && symbols[at - 1] === symbol)) {
      if (count > 0) uses[count - 1] = bits;
      cuts[count++] = at;
      bits = 0;
    }
    bits |= 1 << symbols[at];
  }
  return { cuts: cuts.subarray(0, count), uses: uses.subarray(0, Math.max(0, count - 1)) };
}

/** Where the anchor comes several times in a turn, as A does in `AB AC AB AC`, joins its pieces. */
function joined(turns: Turns): Turns {
  const { cuts, uses } = turns;
  const length = (turn: number): number => cuts[turn + 1] - cuts[turn];
  const from = uses.length >>> 2;
  for (let period = 1; period <= MOST_JOINED && period * LEAST_TURNS <= uses.length + 1; period++) {
    const to = Math.min(uses.length - period, from + Math.max(2 * MOST_JOINED, 2 * period));
    let turn = from;
    while (
      turn < to &&
      uses[turn] === uses[turn + period] &&
      length(turn) === length(turn + period)
    )
      turn++;
    if (turn < to || to - from < period) continue;
    if (period === 1) return turns;
    let first = from;
    while (first > 0 && uses[first - 1] === uses[first - 1 + period]) first--;
    const kept = cuts.filter((_, at) => at >= first && (at - first) % period === 0);
    return {
      cuts: kept,
      uses: new Int32Array(kept.length - 1).map((_, at) =>
        uses.subarray(first + at * period, first + (at + 1) * period).reduce((a, b) => a | b),
      ),
    };
  }
  return turns;
}

/** From the first to the last turn of the usual kind; null if there is no such kind. */
function trimmed({ cuts, uses }: Turns): Turns | null {
  let usual = 0;
  for (let turn = 0, lead = 0; turn < uses.length; turn++) {
    if (lead === 0) usual = uses[turn];
    lead += uses[turn] === usual ? 1 : -1;
  }
  const [first, last] = [uses.indexOf(usual), uses.lastIndexOf(usual)];
  let alike = 0;
  for (let turn = Math.max(0, first); turn <= last; turn++) if (uses[turn] === usual) alike++;
  if (alike < 2 || alike < (last + 1 - first) * LEAST_ALIKE || alike <= uses.length / 2)
    return null;
  // A first turn may do more than the others, such as fill a table.
  const from = first > 0 && (uses[first - 1] & usual) === usual ? first - 1 : first;
  return { cuts: cuts.subarray(from, last + 2), uses: uses.subarray(from, last + 1) };
}

function matchForwards(symbols: Uint32Array, a: number, b: number, most: number): number {
  let length = 0;
  while (
    length < most &&
    b + length < symbols.length &&
    symbols[a + length] === symbols[b + length]
  )
    length++;
  return length;
}

function matchBackwards(symbols: Uint32Array, a: number, b: number, most: number): number {
  let length = 0;
  while (length < most && length < a && symbols[a - length - 1] === symbols[b - length - 1])
    length++;
  return length;
}

/** Moves the cuts from the anchor to where a turn begins, and closes the last turn. */
function boundsOf(sequence: Sequence, { cuts, uses }: Turns): Uint32Array {
  const { symbols } = sequence;
  const last = cuts.length - 1;
  const lastLength = cuts[last] - cuts[last - 1];
  let mostBack = lastLength - 1;
  for (let turn = 0; turn < last && mostBack > 0; turn++) {
    const room = Math.min(mostBack, cuts[turn + 1] - cuts[turn] - 1);
    mostBack = matchBackwards(symbols, cuts[turn], cuts[turn + 1], room);
  }
  const tail = matchForwards(symbols, cuts[last - 1], cuts[last], lastLength);
  const isLastWhole = mostBack + tail >= lastLength;
  const fit = (back: number): number =>
    sequence.fitOfCut(symbols[cuts[last] - back - 1], symbols[cuts[last] - back]);
  let back = isLastWhole ? lastLength - tail : 0;
  for (let other = back + 1; other <= mostBack; other++) if (fit(other) >= fit(back)) back = other;

  let end = cuts[last] - back + lastLength;
  if (!isLastWhole) {
    // The last turn may be of another length. It counts if it has all the usual symbols.
    const closing = symbols[cuts[last] - back - 1];
    const usual = uses[last - 1];
    end = 0;
    for (let at = cuts[last] - back, bits = 0; at < symbols.length; at++) {
      bits |= 1 << symbols[at];
      if ((bits & ~usual) !== 0 || (at > cuts[last] + tail && symbols[at] === symbols[cuts[last]]))
        break;
      if (bits === usual && symbols[at] === closing) end = at + 1;
    }
  }
  const bounds = new Uint32Array(end > 0 ? last + 2 : last + 1);
  for (let turn = 0; turn <= last; turn++) bounds[turn] = cuts[turn] - back;
  if (end > 0) bounds[last + 1] = end;
  // Uploads that came before the loop are one run with those of its first turn.
  const length = bounds[2] - bounds[1];
  if (
    bounds[1] - bounds[0] > length &&
    (last < 3 || bounds[3] - bounds[2] === length) &&
    matchBackwards(symbols, bounds[1], bounds[2], length) === length
  )
    bounds[0] = bounds[1] - length;
  return bounds;
}

function workersIn({ symbols, firstWorker }: Sequence, from: number, to: number): number {
  let count = 0;
  for (let at = from; at < to; at++) if (symbols[at] >= firstWorker) count++;
  return count;
}

/** Where each turn begins, and then where the last one ends. Null where no loop holds most of the work. */
export function findLoop(sequence: Sequence): Uint32Array | null {
  const { length } = sequence.symbols;
  let workers: number | undefined;
  let best: { bounds: Uint32Array; coverage: number } | null = null;
  for (const anchor of anchorsOf(sequence)) {
    const turnsFrom = (from: number, most: number): Turns | null =>
      trimmed(joined(cutAt(sequence, anchor, from, most)));
    // A loop that holds most of the work passes through the middle, or near it.
    if (anchor.count > 16 * SAMPLED_TURNS && !turnsFrom(length >>> 1, 2 * SAMPLED_TURNS)) continue;
    const turns = turnsFrom(anchor.firstAt, anchor.count);
    const bounds = turns && boundsOf(sequence, turns);
    if (!bounds || bounds.length <= LEAST_TURNS) continue;
    workers ??= workersIn(sequence, 0, length);
    const coverage = workersIn(sequence, bounds[0], bounds[bounds.length - 1]) / workers;
    const isSameLoop = best && bounds.length <= best.bounds.length + 2;
    const toBeat = !best ? 0 : isSameLoop ? best.coverage : best.coverage / OUTER_PREFERENCE;
    if (coverage >= LEAST_COVERAGE && coverage > toBeat) best = { bounds, coverage };
    if (best && (best.coverage === 1 || (!isSameLoop && best.coverage > 0.999))) break;
  }
  return best?.bounds ?? null;
}
