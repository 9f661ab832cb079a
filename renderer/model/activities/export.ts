import { fileName } from '#core/base/paths.ts';
import type { ExportFormatName } from '#core/formats/export.ts';
import type { Saved } from '#core/protocol/results.ts';
import type { Destination } from '../../ui/host.ts';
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
      explain: '.explanation.json',
      bandwidth: '.bandwidth.json',
    },
    keys: ['Mod+S'],
  },
  { format: 'chrome', title: 'Export as Chrome trace', endings: { trace: '.chrome.json' } },
  { format: 'csv', title: 'Export as CSV', endings: { trace: '.csv' } },
];

/** A view that has a picture offers these commands their effect. */
export const PICTURES = [
  { format: 'png', title: 'Export a picture' },
  { format: 'svg', title: 'Export a vector picture' },
];

function stemOf(title: string): string {
  const stem = title
    .replace(
      /(\.(trace|chrome|workload|comparison|tuning|explanation|bandwidth|json|gz|cl))+$/i,
      '',
    )
    .replace(/[^\p{L}\p{N}_+.]+/gu, '-')
    .replace(/^[-.]+|-+$/g, '');
  return stem.slice(0, 100) || 'run';
}

export function destinationOf(
  { kind, state, saved }: Activity,
  { format, title, endings }: Export,
): Destination | null {
  const ending = endings[kind];
  if (!ending) return null;
  const filters = [{ name: ending, extensions: format === 'csv' ? ['csv'] : ['json', 'gz'] }];
  const range = saved?.kind === 'trace' && saved.trace.meta.part?.range;
  return {
    title,
    name: stemOf(state.title) + (range ? `-${stemOf(range)}` : '') + ending,
    filters,
  };
}

export async function writeSaved(
  { api, notices, runTask }: Context,
  saved: Saved,
  format: ExportFormatName,
  path: string,
): Promise<void> {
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
  if (!outcome.ok) return notices.reportFailure(outcome.failure);
  notices.show({ tone: 'success', message: `Saved ${fileName(path)}.` });
  if (format === 'json') await api.addRecentFile({ path });
}
