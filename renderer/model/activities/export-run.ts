import { fileName } from '#core/base/paths.ts';
import type { ExportFormatName } from '#core/formats/export.ts';
import { api } from '../../platform/api.ts';
import { dismissNotice, notify, reportFailure, updateNotice } from '../base/notices.ts';
import { activeRun, type Run } from './runs.ts';
import { startTask } from '../../platform/worker/client.ts';

interface ExportKind {
  format: ExportFormatName;
  title: string;
  ending: string;
  extensions: string[];
  keys?: string[];
}

export const EXPORTS: ExportKind[] = [
  {
    format: 'json',
    title: 'Save as clscope JSON',
    ending: '.trace.json',
    extensions: ['json', 'gz'],
    keys: ['Mod+S'],
  },
  {
    format: 'chrome',
    title: 'Export as Chrome trace',
    ending: '.chrome.json',
    extensions: ['json', 'gz'],
  },
  { format: 'csv', title: 'Export as CSV', ending: '.csv', extensions: ['csv'] },
];

/** Only a whole trace has an analysis. */
export function canExport(run: Run | null): boolean {
  return run?.analysis != null;
}

function stemOf(title: string): string {
  const bare = title.replace(/(\.(trace|chrome|workload|json|gz|cl))+$/i, '');
  return (
    bare
      .replace(/[^\p{L}\p{N}_+.]+/gu, '-')
      .replace(/^[-.]+|-+$/g, '')
      .slice(0, 100) || 'run'
  );
}

export async function exportActiveRun(kind: ExportKind): Promise<void> {
  const { format, title, ending, extensions } = kind;
  const run = activeRun();
  if (!run?.trace) return;
  const name = stemOf(run.title) + ending;
  const path = await api.chooseSavePath({ title, name, filters: [{ name: ending, extensions }] });
  if (path === null) return;

  const task = startTask('write', [run.trace, format, path], {
    onEvent: (event) => event.kind === 'progress' && updateNotice(notice, { hint: event.label }),
  });
  const notice = notify({
    tone: 'progress',
    message: `Saving ${fileName(path)}`,
    action: { label: 'Cancel', run: () => task.stop() },
  });
  const outcome = await task.outcome;
  dismissNotice(notice);
  if (!outcome.ok) return reportFailure(outcome.failure);
  notify({ tone: 'success', message: `Saved ${fileName(path)}.` });
  if (format === 'json') await api.addRecentFile({ path });
}
