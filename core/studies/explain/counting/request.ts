/** What one instruction costs, when the lanes of a warp run it together. */
import type { DeviceModel } from '../device-models.ts';
import type { Pattern } from '../model.ts';

/** The lanes that take part, in their order, and the address of each. */
export interface Request {
  lanes: number[];
  addresses: number[];
}

export interface Cost {
  cost: number;
  ideal: number;
}

const BANK_BYTES = 4;

/** How many units of that size hold these pieces. The addresses are sorted. */
function unitsOf(
  sorted: number[],
  bytes: number,
  unit: number,
  visit?: (unit: number) => void,
): number {
  let [count, next] = [0, -Infinity];
  for (const address of sorted) {
    const last = Math.floor((address + bytes - 1) / unit);
    const first = Math.max(next, Math.floor(address / unit));
    if (visit) for (let at = first; at <= last; at++) visit(at);
    count += Math.max(0, last - first + 1);
    next = Math.max(next, last + 1);
  }
  return count;
}

const inOrder = (addresses: number[]): number[] =>
  addresses.every((address, at) => at === 0 || addresses[at - 1] <= address)
    ? addresses
    : addresses.toSorted((a, b) => a - b);

export const distinctIn = ({ addresses }: Request): number => unitsOf(inOrder(addresses), 1, 1);

export function transactionsOf({ addresses }: Request, bytes: number, unit: number): Cost {
  const sorted = inOrder(addresses);
  return { cost: unitsOf(sorted, bytes, unit), ideal: Math.ceil(unitsOf(sorted, bytes, 1) / unit) };
}

/** NVIDIA serves twice as many lanes at once where they read in pairs. */
function readInPairs({ lanes, addresses }: Request): boolean {
  const at = new Map(lanes.map((lane, index) => [lane, addresses[index]]));
  return [1, 2].some((flip) =>
    [...at].every(([lane, own]) => (at.get(lane ^ flip) ?? own) === own),
  );
}

/** A pass takes one word from each bank. Wide accesses are served a part of the warp at a time. */
export function passesOf(
  request: Request,
  bytes: number,
  model: DeviceModel,
  isLoad: boolean,
): Cost {
  const banks = model.banks ?? model.lanes;
  const words = 2 ** Math.ceil(Math.log2(Math.ceil(bytes / BANK_BYTES)));
  const isPaired = words > 1 && isLoad && model.name === 'nvidia' && readInPairs(request);
  const atOnce = (banks / words) * (isPaired ? 2 : 1);
  const total = { cost: 0, ideal: 0 };
  for (let first = 0; first < model.lanes; first += atOnce) {
    const served = request.addresses.filter(
      (_, at) => request.lanes[at] >= first && request.lanes[at] < first + atOnce,
    );
    const waiting = new Uint16Array(banks);
    let longest = 0;
    const count = unitsOf(inOrder(served), bytes, BANK_BYTES, (word) => {
      longest = Math.max(longest, ++waiting[word % banks]);
    });
    total.cost += longest;
    total.ideal += Math.ceil(count / banks);
  }
  return total;
}

/** By the step that most neighbours take, since a warp may span several rows of its group. */
export function shapeOf(
  { lanes, addresses }: Request,
  bytes: number,
): Pick<Pattern, 'kind' | 'strideBytes'> {
  if (lanes.length === 1) return { kind: 'single', strideBytes: null };
  const stepAt = (at: number): number =>
    (addresses[at] - addresses[at - 1]) / (lanes[at] - lanes[at - 1]);
  let [step, votes] = [0, 0];
  for (let at = 1; at < lanes.length; at++) {
    if (votes === 0) step = stepAt(at);
    votes += stepAt(at) === step ? 1 : -1;
  }
  let agreeing = 0;
  for (let at = 1; at < lanes.length; at++) agreeing += Number(stepAt(at) === step);
  if (2 * agreeing < lanes.length - 1 || !Number.isInteger(step))
    return { kind: 'scattered', strideBytes: null };
  if (step === 0) return { kind: 'same-address', strideBytes: null };
  if (Math.abs(step) <= bytes) return { kind: 'consecutive', strideBytes: null };
  return { kind: 'stride', strideBytes: step };
}
