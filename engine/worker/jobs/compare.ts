import { candidatePlans } from '#core/studies/compare/candidates.ts';
import { parseOrdering, planFor } from '#core/workload/ordering/index.ts';
import { compareOrderings } from './compare/orderings.ts';
import { compareVersions } from './compare/versions.ts';
import type { JobHandler } from './context.ts';
import { loadTarget } from './target/load.ts';

export const handleCompare: JobHandler<'compare'> = async (request, context) => {
  const { target, rivals, orderings, rounds, tolerance } = request;
  if (rivals) return compareVersions(request, rivals, context);
  // A misspelt name is reported before a long build, not after it.
  orderings?.forEach(parseOrdering);
  const pins = orderings?.some((ordering) => ordering.includes('pinned')) ?? true;
  const { session, workload } = await loadTarget(target, context, {
    ofTransferred: pins ? 2 : 1,
    forReference: 'all',
  });
  const plans =
    orderings?.map((ordering) => ({ ...planFor(workload, ordering), ordering })) ??
    candidatePlans(workload, session.devices[0].api);
  const comparison = await compareOrderings({
    session,
    workload,
    plans,
    rounds,
    tolerance,
    emit: (event) => context.emit(event),
  });
  return {
    title: `${workload.title} on ${session.devices[0].name}`,
    comparison,
    hostCode: plans.map((plan) => session.hostCodeOf(plan, workload)),
  };
};
