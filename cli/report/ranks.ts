import type { Analysis } from '#core/analysis/model.ts';
import { slowestFirst } from '#core/analysis/ranks.ts';
import { countOf, formatDuration } from '#core/base/units.ts';
import type { Trace } from '#core/trace/model.ts';
import { formatTable } from '../support/print.ts';
import { figureColumns } from './layout.ts';

const MOST_ROWS = 16;

/** Of a large job: the slowest ranks, and the quickest. */
export function ranksSection(_: Trace, { ranks }: Analysis): string[] {
  if (ranks.length === 0) return [];
  const shown =
    ranks.length > MOST_ROWS
      ? slowestFirst(ranks).toSpliced(MOST_ROWS - 1, ranks.length - MOST_ROWS)
      : ranks;
  const rows = shown.map(({ rank, host, deviceNs, hostNs, waitingNs }) => [
    String(rank),
    host ?? '',
    ...[deviceNs, hostNs, waitingNs].map((ns) => formatDuration(ns)),
  ]);
  const figures = figureColumns('On its device', 'On its host', 'Waiting in MPI');
  const left = ranks.length - shown.length;
  return [
    formatTable([{ title: 'Rank' }, { title: 'Host' }, ...figures], rows),
    ...(left > 0
      ? [`… and ${countOf(left, 'more rank')} between the slowest and the quickest`]
      : []),
  ];
}
