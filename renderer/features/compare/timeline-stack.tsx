import { ExternalLink } from 'lucide-react';
import { useCallback, useMemo, useState, type ReactNode } from 'react';
import { commandLabel } from '#core/analysis/commands.ts';
import { isHostTimed, summaryPhrases } from '#core/analysis/summary.ts';
import { counterpartOf, rowsNamed } from '#core/studies/compare/counterparts.ts';
import type { NameDifference } from '#core/studies/compare/differences.ts';
import { ranking } from '#core/studies/compare/judge.ts';
import { distinctNames } from '#core/studies/compare/wording.ts';
import { formatDuration } from '#core/base/units.ts';
import type { CommandRow } from '#core/trace/model.ts';
import { IconButton } from '../../ui/components/button.tsx';
import { Badge } from '../../ui/components/layout.tsx';
import { useSize } from '../../ui/components/use-size.ts';
import type { Selection } from '../../ui/timeline/scene/selection.ts';
import { timelineHeight } from '../../ui/timeline/tracks/layout.ts';
import { TimelineLegend } from '../../ui/timeline/legend.tsx';
import { Timeline } from '../../ui/timeline/timeline.tsx';
import { app } from '../../model/app.ts';
import type { Compared, ComparedRun } from '../../model/activities/comparison.ts';
import styles from './compare.module.css';
import { VerdictBadge } from './verdict-badge.tsx';

const MAX_COMPACT_HEIGHT = 208;
/** A run's heading, and its part of the legend. */
const HEIGHT_AROUND_RUN = 42;

/** Something in one run, which every other run shows too. */
interface Pointed {
  run: ComparedRun;
  selection: Selection;
}

function offsetOf({ analysis }: ComparedRun): number {
  return analysis.startNs ?? 0;
}

function selectionIn(run: ComparedRun, pointed: Pointed): Selection | null {
  const { selection } = pointed;
  if (run === pointed.run) return selection;
  if (selection.kind === 'range') {
    const shift = offsetOf(run) - offsetOf(pointed.run);
    return {
      kind: 'range',
      range: { start: selection.range.start + shift, end: selection.range.end + shift },
    };
  }
  const row =
    selection.kind === 'command'
      ? counterpartOf(pointed.run.trace, selection.row, run.trace)
      : null;
  return row === null ? null : { kind: 'command', row };
}

async function openInTimeline(place: number, selection: Selection | null): Promise<void> {
  const comparison = app.activities.shown('compare');
  const run = comparison && (await app.activities.chooseCompared(comparison, place));
  run?.select(selection);
  app.layout.showView('timeline');
}

function captionOf({ trace, analysis }: ComparedRun, selection: Selection | null): string {
  if (selection?.kind !== 'command') return summaryPhrases(trace, analysis).join(' · ');
  const { start, end } = trace.commands;
  const { row } = selection;
  return `${commandLabel(trace, row)} ran for ${formatDuration(end[row] - start[row])} from ${formatDuration(start[row] - (analysis.startNs ?? 0))}`;
}

interface StackProps {
  compared: Compared;
  focus: number;
  /** The commands of this name stand out in every run. */
  litName: NameDifference | null;
}

interface StackedRunProps extends StackProps {
  index: number;
  name: string;
  run: ComparedRun;
  axis: boolean;
  /** The height that full-sized tracks may take, or null where only compact ones fit. */
  room: number | null;
  pointed: Pointed | null;
  onHover(pointed: Pointed | null): void;
  onSelect(pointed: Pointed | null): void;
}

function StackedRun(props: StackedRunProps): ReactNode {
  const { compared, focus, litName, index, name, run, axis, room, pointed, onHover, onSelect } =
    props;
  const { trace } = run;
  const selection = useMemo(() => pointed && selectionIn(run, pointed), [run, pointed]);
  const lit = useMemo(
    () => litName && { rows: rowsNamed(trace, litName.name, litName.type) },
    [trace, litName],
  );
  const height = useMemo(
    () =>
      room === null
        ? Math.min(MAX_COMPACT_HEIGHT, timelineHeight(trace, run.index, { compact: true, axis }))
        : timelineHeight(trace, run.index, { room, axis }),
    [trace, run, axis, room],
  );
  const hover = useCallback(
    (row: CommandRow | null) =>
      onHover(row === null ? null : { run, selection: { kind: 'command', row } }),
    [run, onHover],
  );
  const isOrdering = compared.hostCode.length > 0;

  return (
    <section aria-label={name} className={styles.run} data-focus={index === focus}>
      <header>
        <button
          type="button"
          aria-pressed={index === focus}
          title="Set it against the baseline"
          onClick={() => app.activities.shown('compare')?.focusOn(index)}
        >
          {name}
        </button>
        <VerdictBadge comparison={compared.comparison} index={index} />
        {isHostTimed(trace) && <Badge tone="warning">host-timed</Badge>}
        <span className={styles.caption}>
          {/* An ordering is ranked by its untraced rounds, whose median differs from this. */}
          {isOrdering && 'This trace: '}
          {captionOf(run, selection)}
        </span>
        <IconButton
          icon={ExternalLink}
          label={`Open ${name} in the Timeline`}
          onClick={() => app.notices.attempt(openInTimeline(index, selection))}
        />
      </header>
      <div className={styles.tracks} style={{ height }}>
        <Timeline
          label={`Timeline of ${name}`}
          trace={trace}
          index={run.index}
          analysis={run.analysis}
          viewport={compared.viewport}
          offsetNs={offsetOf(run)}
          axis={axis}
          compact={room === null}
          arrows={room !== null}
          lit={lit}
          selection={selection}
          onHover={hover}
          onSelect={(chosen) => onSelect(chosen && { run, selection: chosen })}
        />
      </div>
    </section>
  );
}

/** The baseline stays at the top with the axis, and the others scroll under it, fastest first. */
export function TimelineStack(props: StackProps): ReactNode {
  const { comparison, runs } = props.compared;
  const [hovered, onHover] = useState<Pointed | null>(null);
  const [selected, onSelect] = useState<Pointed | null>(null);
  const { ref, height } = useSize();
  const room = useMemo(() => {
    const shown = runs.filter((run) => !!run);
    const room = height / shown.length - HEIGHT_AROUND_RUN;
    const fits = ({ trace, index }: ComparedRun) => timelineHeight(trace, index, { room }) <= room;
    return shown.every(fits) ? room : null;
  }, [runs, height]);
  const names = distinctNames(comparison);
  const order = [...new Set([comparison.baseline ?? 0, ...ranking(comparison.results)])];
  const [first, ...others] = order
    .flatMap((index) => {
      const run = runs[index];
      return run ? { index, run, name: names[index] } : [];
    })
    .map((entry, place) => (
      <StackedRun
        key={entry.index}
        {...props}
        {...entry}
        {...{ room, onHover, onSelect }}
        axis={place === 0}
        pointed={hovered ?? selected}
      />
    ));
  return (
    <div ref={ref} className={styles.stack}>
      {first}
      <div className={styles.others}>{others}</div>
      <footer>
        <TimelineLegend
          waiting={room !== null}
          hazards={runs.some((run) => run?.analysis.hazardCount)}
          indexes={runs.flatMap((run) => run?.index ?? [])}
        />
      </footer>
    </div>
  );
}
