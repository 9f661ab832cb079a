/** What a comparison of a recorded range's orderings means for the program that it came from. */
import { formatDuration } from '../../base/units.ts';
import { planFor } from '../../workload/ordering/index.ts';
import type { Plan } from '../../workload/plan/model.ts';
import type { Workload } from '../../workload/plan/workload.ts';
import { INDEPENDENT } from '../../workload/recorded/request.ts';
import type { Comparison, SiteChange } from './model.ts';

/** A replay further than this from the recording says little about the program. */
const FAITHFUL_WITHIN = 0.25;

function queueAdvice({ queues }: Plan, used: Set<number>): string {
  const [first] = used;
  if (queues[first].outOfOrder) return 'Enqueue it on an out-of-order queue.';
  if (queues.length === 1) return 'Enqueue it on the one in-order queue.';
  if (used.size > 1) return `Deal its commands over ${used.size} in-order queues.`;
  const { name } = queues[first];
  return `Enqueue it on ${name ? `the ${name} queue` : `queue ${first + 1} of ${queues.length}`}.`;
}

/** For each call of the program, in order: what to change so that it runs as the plan does. */
export function siteChangesOf(workload: Workload, plan: Plan): SiteChange[] {
  const { steps, hostActions = [], memories } = workload;
  const changes = new Map<string, Set<string>>(steps.map(({ site = '' }) => [site, new Set()]));
  const advise = (site: string | undefined, text: string): void =>
    void changes.set(site ?? '', (changes.get(site ?? '') ?? new Set<string>()).add(text));
  const isAsWritten = plan.ordering.startsWith('as-written');
  const enqueues = new Set(changes.keys());
  const waits = isAsWritten ? [] : hostActions.filter(({ waitsFor }) => waitsFor.length > 0);
  const stillWait = new Set(waits.filter(({ needs }) => needs.length > 0).map(({ site }) => site));

  for (const { site, needs, waitsFor, after } of waits) {
    const isBlocking = enqueues.has(site ?? '');
    if (after === steps.length && needs.length > 0) continue;
    if (needs.length > 0) {
      if (needs.length < waitsFor.length) advise(site, 'Wait for the downloads alone.');
    } else if (!isBlocking) {
      advise(
        site,
        stillWait.has(site)
          ? 'Wait here only for a download that the host needs.'
          : 'Do not wait here.',
      );
      if (waitsFor.some((step) => steps[step].operation.type === 'write'))
        advise(site, 'Leave the host’s data alone until its upload has finished.');
    } else if (steps[waitsFor[waitsFor.length - 1]].operation.type === 'write') {
      advise(site, 'Do not block, and leave the host’s data alone until the upload has finished.');
    } else {
      advise(
        site,
        'Do not block: download into memory of its own, and wait only before using that.',
      );
    }
  }

  const written = planFor(workload, 'as-written');
  const modesOf = ({ queues }: Plan): string => queues.map((each) => each.outOfOrder).join();
  const keepsQueues =
    isAsWritten || (plan.queues.length === 1 && modesOf(plan) === modesOf(written));
  const pageable = new Set(
    memories
      .filter((each) => each.kind === 'buffer' && each.host === 'pageable')
      .map(({ name }) => name),
  );
  const queuesAt = new Map<string | undefined, Set<number>>();
  const awaitedAt = new Map<string | undefined, Set<string>>();
  const siteOfCommand = new Map(steps.map(({ site }, step) => [plan.commandOfStep?.[step], site]));
  steps.forEach(({ operation, site }, step) => {
    if (
      plan.hostMemory === 'pinned' &&
      'host' in operation &&
      pageable.has(operation.host?.memory ?? '')
    )
      advise(site, 'Keep the host’s data in pinned memory (CL_MEM_ALLOC_HOST_PTR, mapped once).');
    if (keepsQueues) return;
    const { queue, waitsFor } = plan.commands[plan.commandOfStep?.[step] ?? step];
    queuesAt.set(site, (queuesAt.get(site) ?? new Set<number>()).add(queue));
    for (const awaited of waitsFor.flatMap((command) => siteOfCommand.get(command) ?? []))
      awaitedAt.set(site, (awaitedAt.get(site) ?? new Set<string>()).add(awaited));
  });
  for (const [site, used] of queuesAt) advise(site, queueAdvice(plan, used));
  for (const [site, awaited] of awaitedAt)
    advise(site, `Give it the events that it needs from ${[...awaited].join(' and ')}.`);
  if (plan.commands.length > steps.length)
    advise(steps[0].site, 'Put barriers between the commands, as in the host code.');

  return [...changes]
    .filter(([site, texts]) => site !== '' && texts.size > 0)
    .map(([site, texts]) => ({ site, change: [...texts].join(' ') }));
}

function fidelityOf({ recorded }: Workload, { results }: Comparison, device: string) {
  const replayNs = results.find(({ name }) => name === 'as-written')?.medianNs;
  if (!recorded || !replayNs) return {};
  const recordedNs = recorded.elapsedMs * 1e6;
  const times = `As written, the replay took ${formatDuration(replayNs)}, and the recorded program ${formatDuration(recordedNs)}`;
  if (recorded.device !== device)
    return { caution: `${times} on another device, ${recorded.device}.` };
  if (Math.abs(replayNs / recordedNs - 1) <= FAITHFUL_WITHIN) return { note: `${times}.` };
  const cause =
    replayNs < recordedNs
      ? ' A first launch, which compiles, or a busy machine can cause that.'
      : '';
  return { caution: `${times}, so the program may not gain what the replay does.${cause}` };
}

/** Adds the calls to change, and all that stands between the replay and the program. */
export function forRecordedProgram(
  comparison: Comparison,
  workload: Workload,
  plans: Plan[],
  device: string,
): Comparison {
  const { recorded, parameters } = workload;
  const { note, caution } = fidelityOf(workload, comparison, device);
  const isIndependent = INDEPENDENT in parameters ? parameters[INDEPENDENT] !== 0 : undefined;
  const assumption = isIndependent
    ? 'The iterations were taken to be independent: none waits for what an earlier one downloaded.'
    : `Each iteration waits for what the one before it downloaded, since the host may use that. If it does not, set the parameter ${INDEPENDENT} to 1.`;
  return {
    ...comparison,
    results: comparison.results.map((result, index) =>
      result.verdict === 'faster'
        ? { ...result, changes: siteChangesOf(workload, plans[index]) }
        : result,
    ),
    cautions: [
      ...(comparison.cautions ?? []),
      ...(caution ? [caution] : []),
      ...(recorded?.differences ?? []),
    ],
    notes: [
      ...(note ? [note] : []),
      ...(isIndependent === undefined ? [] : [assumption]),
      ...comparison.notes,
    ],
    ...(isIndependent !== undefined && { isIndependent }),
  };
}
