import { fileName } from '#core/app/paths.ts';
import type { JobRequest } from '#core/jobs/index.ts';
import { createRun, discardRun } from '../runs/actions.ts';
import { fillRun } from '../runs/filling.ts';
import { keepRun } from '../runs/keeping.ts';
import { openFiles } from '../runs/open-files.ts';
import { showView } from '../state/layout.ts';
import { startCapture } from '../worker/client.ts';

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
