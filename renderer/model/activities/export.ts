import { fileName } from '#core/base/paths.ts';
import type { ExportFormatName } from '#core/formats/export.ts';
import type { Context } from '../base/context.ts';
import type { Activity, ActivityKind } from './activity.ts';

interface Export {
  format: ExportFormatName;
  title: string;
  /** For each kind that can be written in this format, how its file's name ends. */
  endings: Partial<Record<ActivityKind, string>>;
  keys?: string[];
}

export const EXPORTS: Export[] = [
  {
    format: 'json',
    title: 'Save as clscope JSON',
    endings: {
      trace: '.trace.json',
      compare: '.comparison.json',
      tune: '.tuning.json',
      bandwidth: '.bandwidth.json',
    },
    keys: ['Mod+S'],
  },
  { format: 'chrome', title: 'Export as Chrome trace', endings: { trace: '.chrome.json' } },
  { format: 'csv', title: 'Export as CSV', endings: { trace: '.csv' } },
];

function stemOf(title: string): string {
  const stem = title
    .replace(/(\.(trace|chrome|workload|comparison|tuning|bandwidth|json|gz|cl))+$/i, '')
    .replace(/[^\p{L}\p{N}_+.]+/gu, '-')
    .replace(/^[-.]+|-+$/g, '');
  return stem.slice(0, 100) || 'run';
}

/** Asks where, and writes there. Gives the path, or null if nothing was written. */
export async function exportActivity(
  { api, notices, runTask }: Context,
  { saved, kind, state }: Activity,
  { format, title, endings }: Export,
): Promise<string | null> {
  const ending = endings[kind];
  if (!saved || !ending) return null;
  const filters = [{ name: ending, extensions: format === 'csv' ? ['csv'] : ['json', 'gz'] }];
  const path = await api.chooseSavePath({ title, name: stemOf(state.title) + ending, filters });
  if (path === null) return null;

  const stopper = new AbortController();
  const notice = notices.show({
    tone: 'progress',
    message: `Saving ${fileName(path)}`,
    action: { label: 'Cancel', run: () => stopper.abort() },
  });
  const outcome = await runTask(
    'write',
    { saved, path, format },
    {
      signal: stopper.signal,
      onUpdate: (update) =>
        update.kind === 'progress' && notices.update(notice, { hint: update.label }),
    },
  );
  notices.dismiss(notice);
  if (!outcome.ok) {
    notices.reportFailure(outcome.failure);
    return null;
  }
  notices.show({ tone: 'success', message: `Saved ${fileName(path)}.` });
  if (format === 'json') await api.addRecentFile({ path });
  return path;
}
