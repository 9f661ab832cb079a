import { ClscopeError } from '#core/base/errors.ts';
import type { CommonEvent } from '#core/protocol/jobs/job.ts';
import { judge } from '#core/studies/compare/judge.ts';
import type { Comparison } from '#core/studies/compare/model.ts';
import { forRecordedProgram } from '#core/studies/compare/recorded.ts';
import { planFor } from '#core/workload/ordering/index.ts';
import type { Plan } from '#core/workload/plan/model.ts';
import type { Workload } from '#core/workload/plan/workload.ts';
import type { PreparedPlan, Session } from '../../../backends/session.ts';
import { checkExpectations, tolerancesOf } from '../run/expectations.ts';
import { describeAllowances, elapsedTimer, holdContest, type Entrant } from './contest.ts';
import { Reference } from './reference.ts';

export interface OrderingsSetting {
  session: Session;
  workload: Workload;
  plans: Plan[];
  rounds?: number;
  tolerance?: number;
  emit(event: CommonEvent): void;
}

/** A recorded range expects what the program itself got. */
async function cautionOnOutput(session: Session, workload: Workload): Promise<string[]> {
  try {
    await checkExpectations(session, workload);
    return [];
  } catch (error) {
    if (!(error instanceof ClscopeError) || error.failure.kind !== 'wrong-output') throw error;
    return [`The replay does not give the program’s own output. ${error.message}`];
  }
}

/** Plans of one workload, each held against what it gives in order. */
export async function compareOrderings(setting: OrderingsSetting): Promise<Comparison> {
  const { session, workload, plans, rounds, tolerance, emit } = setting;
  const prepared: PreparedPlan[] = [];
  const timerOf = (plan: Plan) => elapsedTimer(prepared[prepared.push(session.prepare(plan)) - 1]);
  function enter(plan: Plan): Entrant {
    const { ordering } = plan;
    const entrant = { name: ordering, meta: { title: workload.title, ordering } };
    try {
      return { ...entrant, time: timerOf(plan) };
    } catch (error) {
      if (!(error instanceof ClscopeError) || error.failure.kind !== 'unsupported') throw error;
      return { ...entrant, time: null, fault: error.message };
    }
  }

  emit({ kind: 'progress', label: 'Running in order, for reference' });
  const tolerances = await tolerancesOf(session, workload, tolerance);
  const time = timerOf(planFor(workload, 'in-order'));
  await time();
  const otherOutput = workload.recorded ? await cautionOnOutput(session, workload) : [];
  const reference = new Reference(session, workload, tolerances);
  const standard = { name: 'the in-order result', reference, time };
  const contest = await holdContest({ entrants: plans.map(enter), standard, rounds, emit });
  for (const plan of prepared) plan.release();
  const comparison = judge(contest.contenders, [
    `${contest.played}, timed from the first enqueue until every queue had finished. The intervals hold together at 95%.`,
    `Outputs were checked against the in-order result in ${contest.checked}. ${describeAllowances(reference, 'in-order runs', tolerance)}`,
  ]);
  if (!workload.recorded) return comparison;
  const cautioned = { ...comparison, cautions: otherOutput };
  return forRecordedProgram(cautioned, workload, plans, session.devices[0].name);
}
