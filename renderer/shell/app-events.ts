import type { AppEvent } from '#core/protocol/app/service.ts';
import { runCommand } from '../model/base/commands.ts';
import { noteDroppedRuns } from '../model/activities/keeping.ts';
import { openFiles } from '../model/activities/open-files.ts';
import { reportError, reportFailure } from '../model/base/notices.ts';
import { useRecentFiles } from '../model/app/recent-files.ts';
import { api, stream } from '../platform/api.ts';
import { settleEdits } from '../model/workbench/unsaved.ts';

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
