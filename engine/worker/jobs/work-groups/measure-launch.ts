import { ClscopeError } from '#core/base/errors.ts';
import type { GroupTimes } from '#core/analysis/work-groups/geometry.ts';
import { ORDER_ONLY } from '#core/studies/work-groups/clocks.ts';
import type { GroupClock } from '../../../backends/session.ts';
import type { Reference } from '../compare/reference.ts';
import { bytesOfCopies } from '../target/host-copies.ts';
import { referenceFor } from '../written-reference.ts';
import { calibrate, runOnce, type Launch } from './launch.ts';
import { measureCopy, type Attempt } from './measure-copy.ts';

type Failed = Exclude<Attempt, { times: GroupTimes }>;

/** A copy whose time is within this factor of the kernel's needs no rival. */
const CLOSE_ENOUGH = 1.25;

const changeOf = ({ timedToPlain = 1 }: GroupTimes) => Math.max(timedToPlain, 1 / timedToPlain);

/** Of the first method that works with this clock, the copy that is most like the kernel. */
async function measureWith(
  launch: Launch,
  clock: GroupClock,
  reference: Reference,
  failures: Failed[],
): Promise<GroupTimes | undefined> {
  let best: GroupTimes | undefined;
  for await (const copy of clock.timedCopies()) {
    if (best && best.method !== copy.method) break;
    const attempt = await measureCopy(launch, clock, copy, reference);
    if ('problem' in attempt) failures.push(attempt);
    else if (!best || changeOf(attempt.times) < changeOf(best)) best = attempt.times;
    if (best && changeOf(best) <= CLOSE_ENOUGH) break;
  }
  return best;
}

/** Tries each clock until a timed copy gives the plain kernel's output, and times that can be believed. */
export async function measureLaunch(launch: Launch): Promise<GroupTimes> {
  const { session, device, kernel, memories, rates } = launch;
  await runOnce(launch, kernel);
  const copies = { ofTransferred: 0, forReference: 'written' } as const;
  const refusal = session.lackOfRoom([], bytesOfCopies(copies, memories, [kernel]));
  if (refusal) throw refusal;
  const reference = referenceFor(session, [kernel], memories);

  const failures: Failed[] = [];
  for await (const clock of session.groupClocks(kernel, device)) {
    if (clock.name === ORDER_ONLY) {
      // Why there are no times is worth more than an order of starting.
      if (failures.some(({ isDiscredited }) => isDiscredited)) break;
    } else {
      if (!rates.has(clock.name)) rates.set(clock.name, await calibrate(launch, clock));
      if (rates.get(clock.name) === null) continue;
    }
    const times = await measureWith(launch, clock, reference, failures);
    if (times) return times;
  }
  const failure = failures.find(({ isDiscredited }) => isDiscredited) ?? failures.at(0);
  throw new ClscopeError({
    kind: 'unsupported',
    message: failure?.problem ?? 'No timed copy of the kernel builds.',
  });
}
