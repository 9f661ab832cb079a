import { countOf, formatDuration, formatPercent } from '../../base/units.ts';
import { CallCode, type HostCallTable, StatusCode, TypeCode } from '../../trace/model.ts';
import { commandLabel, doneAt } from '../commands.ts';
import { SpanSet } from '../spans.ts';
import { Examples, type Finder } from './evidence.ts';

const MIN_SHARE = 0.2;

function buildSpans({ count, kind, start, end }: HostCallTable): SpanSet {
  const builds = new SpanSet(count);
  for (let call = 0; call < count; call++)
    if (kind[call] === CallCode.build && end[call] > start[call])
      builds.add(start[call], end[call]);
  return builds;
}

/** Time in which every command enqueued so far had ended, so that only the host could move things on. */
export const findHostGaps: Finder = ({ trace, figures, activeNs }) => {
  const { commands } = trace;
  const repeatStarts = new Set(figures.repeatStarts);
  const builds = buildSpans(trace.hostCalls);
  const gaps = new Examples();
  let buildingNs = 0;
  let drainedAt = NaN;
  for (let row = 0; row < commands.count; row++) {
    if (repeatStarts.size > 0 && repeatStarts.has(row)) drainedAt = NaN;
    if (commands.type[row] === TypeCode.user) continue;
    if (commands.status[row] === StatusCode.unfinished) break;
    const done = doneAt(commands, row);
    if (Number.isNaN(done)) continue;
    const queued = commands.queued[row];
    if (queued > drainedAt) {
      gaps.add(row, queued - drainedAt);
      buildingNs += builds.within(drainedAt, queued);
    }
    if (!(done <= drainedAt)) drainedAt = done;
  }
  if (gaps.count === 0 || gaps.totalNs < activeNs * MIN_SHARE) return [];
  return [
    {
      code: 'host-bound',
      severity: 'advice',
      title: 'The device waits for the host',
      evidence:
        `Every queue was empty for ${formatDuration(gaps.totalNs)} (${formatPercent(gaps.totalNs / activeNs)} of the run), in ${countOf(gaps.count, 'gap')}. The longest, ${formatDuration(gaps.worstNs)}, came before ${commandLabel(trace, gaps.rows[0])}.` +
        (buildingNs > 0
          ? ` Building programs took ${formatDuration(buildingNs)} of that time.`
          : ''),
      nextStep:
        buildingNs > gaps.totalNs / 2
          ? 'Build programs once and ahead of time, or keep their binaries.'
          : 'Enqueue ahead: replace clFinish and blocking calls with events, and do the host’s own work while commands run.',
      rows: gaps.rows,
    },
  ];
};
