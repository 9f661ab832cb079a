import type { AppEvent } from '#core/app/service.ts';
import { runCommand } from '../commands/registry.ts';
import { noteDroppedRuns } from '../runs/keeping.ts';
import { openFiles } from '../runs/open-files.ts';
import { reportError, reportFailure } from '../state/notices.ts';
import { useRecentFiles } from '../state/recent-files.ts';
import { api, stream } from './api.ts';
import { settleEdits } from './unsaved.ts';

async function handle(event: AppEvent): Promise<void> {
  switch (event.kind) {
    case 'command':
      return runCommand(event.id);
    case 'open':
      return openFiles(event.paths);
    case 'recent-files':
      return useRecentFiles.setState({ paths: event.paths });
    case 'problem':
      return reportFailure(event.failure);
    case 'runs-dropped':
      return noteDroppedRuns(event.ids);
    case 'close':
      if (await settleEdits(event.edits)) await api.closeWindow();
  }
}

export async function followAppEvents(): Promise<void> {
  for await (const event of stream('appEvents', undefined)) handle(event).catch(reportError);
}
