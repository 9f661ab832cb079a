import { fileName } from '#core/base/paths.ts';
import type { JobRequest } from '#core/protocol/jobs/index.ts';
import { createRun, discardRun } from '../../model/activities/actions.ts';
import { fillRun } from '../../model/activities/filling.ts';
import { keepRun } from '../../model/activities/keeping.ts';
import { openFiles } from '../../model/activities/open-files.ts';
import { showView } from '../../model/base/layout.ts';
import { startCapture } from '../../platform/worker/client.ts';

export async function startRecording(request: JobRequest<'record'>): Promise<void> {
  const title = [fileName(request.program), ...request.args].join(' ').slice(0, 200);
  const run = createRun(title, { kind: 'record' }, 'running');
  const captured: string[] = [];
  showView('timeline');
  void keepRun(run.id);
  const ended = await fillRun(run, 'running', (listener) => {
    const job = startCapture<'record'>('record', request, listener, run.id);
    void job.outcome.then((outcome) => {
      if (outcome.ok && outcome.result.workloadPath) captured.push(outcome.result.workloadPath);
    });
    return job;
  });
  const neverBegan = ended?.status === 'stopped' && !ended.trace && ended.output.length === 0;
  if (neverBegan) discardRun(run.id);
  await openFiles(captured);
}
