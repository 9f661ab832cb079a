import { create } from 'zustand';
import { inputError, toFailure, type Failure } from '#core/base/errors.ts';
import type { JobRequest } from '#core/protocol/jobs/index.ts';
import type { Subject, Trial, Tuning } from '#core/studies/tune/model.ts';
import { parseDefines } from '#core/studies/tune/space.ts';
import { startJob } from '../../model/activities/jobs.ts';
import { currentDevice } from '../../model/workbench/devices.ts';
import type { Progress } from '../../model/activities/runs.ts';
import { currentTarget, useWorkbench } from '../../model/workbench/workbench.ts';

interface TuneState {
  /** As typed. An empty kernel is the one that takes the most time. */
  fields: { kernel: string; defines: string; repeat: string; tolerance: string };
  running: { progress: Progress; stop(): void } | null;
  subject: Subject | null;
  trials: Trial[];
  /** Set when the sweep has run to its end. */
  tuning: Tuning | null;
  failure: Failure | null;
  selected: Trial | null;
}

const NO_FIELDS = { kernel: '', defines: '', repeat: '', tolerance: '' };
const NO_RESULTS = { subject: null, trials: [], tuning: null, failure: null, selected: null };

export const useTune = create<TuneState>(() => ({
  fields: NO_FIELDS,
  running: null,
  ...NO_RESULTS,
}));

export function editFields(change: Partial<TuneState['fields']>): void {
  useTune.setState(({ fields }) => ({ fields: { ...fields, ...change } }));
}

function numberIn(
  text: string,
  isValid: (value: number) => boolean,
  rule: string,
): number | undefined {
  if (text.trim() === '') return undefined;
  if (!isValid(Number(text))) throw inputError(rule);
  return Number(text);
}

function settingsOf({
  kernel,
  defines,
  repeat,
  tolerance,
}: TuneState['fields']): Omit<JobRequest<'tune'>, 'target'> {
  return {
    device: currentDevice(),
    kernel: kernel || undefined,
    defines: parseDefines(defines.replace(/\s*([=,])\s*/g, '$1').match(/(?:-D\s*)?\S+/g) ?? []),
    repeat: numberIn(
      repeat,
      (count) => Number.isInteger(count) && count > 0,
      'Repeats must be a whole number of 1 or more.',
    ),
    tolerance: numberIn(
      tolerance,
      (error) => error >= 0,
      'The tolerance must be a number such as 1e-5.',
    ),
  };
}

export async function tune(): Promise<void> {
  const target = currentTarget();
  if (!target) return;
  let settings;
  try {
    settings = settingsOf(useTune.getState().fields);
  } catch (error) {
    return useTune.setState({ failure: toFailure(error) });
  }
  const isCurrent = () => useWorkbench.getState().path === target.path;
  const job = startJob('tune', { target, ...settings }, (event) => {
    const { trials, running } = useTune.getState();
    if (!isCurrent() || !running) return;
    if (event.kind === 'subject') useTune.setState({ subject: event.subject });
    else if (event.kind === 'trial') useTune.setState({ trials: [...trials, event.trial] });
    else if (event.kind === 'progress')
      useTune.setState({ running: { ...running, progress: event } });
  });
  useTune.setState({ ...NO_RESULTS, running: { progress: { label: 'Building' }, stop: job.stop } });
  const outcome = await job.outcome;
  useTune.setState({ running: null });
  if (!isCurrent()) return;
  if (outcome.ok) useTune.setState({ tuning: outcome.result });
  else if (outcome.failure.kind !== 'cancelled') useTune.setState({ failure: outcome.failure });
}

// Results for one file must never be applied to another.
useWorkbench.subscribe(({ path }, before) => {
  if (path === before.path) return;
  useTune.getState().running?.stop();
  useTune.setState({ fields: NO_FIELDS, ...NO_RESULTS });
});
