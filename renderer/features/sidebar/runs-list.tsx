import {
  Activity as Pulse,
  CircleAlert,
  CircleDot,
  CircleStop,
  FileText,
  Gauge,
  GitCompareArrows,
  ScanSearch,
  SlidersHorizontal,
  Square,
  X,
} from 'lucide-react';
import { memo, useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import type { RunSummary } from '#core/protocol/app/run-summary.ts';
import { describeChoices } from '#core/protocol/provenance.ts';
import { countOf, formatDuration, formatPercent, formatTimeOfDay } from '#core/base/units.ts';
import { IconButton } from '../../ui/components/button.tsx';
import { classNames } from '../../ui/components/class-names.ts';
import { TextInput } from '../../ui/components/inputs.tsx';
import { Spinner, Stopwatch } from '../../ui/components/progress.tsx';
import { app } from '../../model/app.ts';
import { useModel, useModelParts } from '../../ui/host.ts';
import { isBusy, type Activity, type ActivityState } from '../../model/activities/activity.ts';
import { labelOf } from '../../model/activities/named-device.ts';
import styles from './runs-list.module.css';

const SOURCE_ICONS = {
  run: Pulse,
  record: CircleDot,
  file: FileText,
  compare: GitCompareArrows,
  tune: SlidersHorizontal,
  explain: ScanSearch,
  bandwidth: Gauge,
};
const ENDINGS: Partial<Record<RunSummary['status'], string>> = {
  failed: 'Failed',
  stopped: 'Stopped',
};

type Listed = RunSummary & Pick<ActivityState, 'progress' | 'beganAt'> & { changes: string };

/** React keeps a row's earlier props, so a row that was given a trace would never let it go. */
function listed(activity: Activity): Listed {
  const { status, progress, beganAt } = activity.state;
  const changes = app.measure.changesSince(activity)?.join('; ') ?? '';
  return { ...activity.summary, status, progress, beganAt, changes };
}

function StatusIcon({ run }: { run: Listed }): ReactNode {
  if (isBusy(run)) return <Spinner />;
  if (run.status === 'failed') return <CircleAlert aria-hidden className={styles.failed} />;
  const { source } = run;
  const Icon =
    run.status === 'stopped'
      ? CircleStop
      : SOURCE_ICONS[(source.kind === 'file' && source.holds) || source.kind];
  return <Icon aria-hidden />;
}

function timeOf(createdAt: number): string {
  const date = new Date(createdAt);
  return date.toDateString() === new Date().toDateString()
    ? formatTimeOfDay(date)
    : date.toLocaleDateString('en-US', { month: 'short', day: 'numeric' });
}

function detailOf({ progress, status, commandCount, note, changes }: Listed): string {
  const share = progress?.total ? ` ${formatPercent((progress.done ?? 0) / progress.total)}` : '';
  const state = progress ? progress.label + share : ENDINGS[status];
  const commands = commandCount > 0 || !state ? countOf(commandCount, 'command') : null;
  return [state, !progress && changes && 'Out of date', note ?? commands]
    .filter(Boolean)
    .join(' · ');
}

function tooltipOf({
  title,
  source,
  measured,
  device = measured?.device,
  changes,
}: Listed): string {
  return [
    title,
    measured
      ? `${measured.path} ${describeChoices(measured)}`
      : source.kind === 'file' && source.path,
    device && labelOf(device),
    changes && `Changed since: ${changes}`,
  ]
    .filter(Boolean)
    .join('\n');
}

function TitleEditor({ activity, onDone }: { activity: Activity; onDone: () => void }): ReactNode {
  const [title, setTitle] = useState(activity.state.title);
  const cancelled = useRef(false);
  return (
    <TextInput
      aria-label="Name of the run"
      autoFocus
      maxLength={200}
      className={styles.editor}
      value={title}
      onChange={setTitle}
      onFocus={(event) => event.target.select()}
      onBlur={() => {
        if (!cancelled.current && title.trim()) activity.rename(title.trim());
        onDone();
      }}
      onKeyDown={(event) => {
        if (event.key !== 'Enter' && event.key !== 'Escape') return;
        event.preventDefault();
        cancelled.current = event.key === 'Escape';
        focusRow(event.currentTarget.closest('li'));
      }}
    />
  );
}

function focusRow(row: Element | null | undefined): void {
  row?.querySelector('button')?.focus();
}

interface RowProps {
  activity: Activity;
  isActive: boolean;
  isTabStop: boolean;
}

const Row = memo(function Row({ activity, isActive, isTabStop }: RowProps): ReactNode {
  const run = useModelParts(() => listed(activity));
  const isComparable = useModel(() => app.versions.canCompareWith(activity));
  const [isRenaming, setRenaming] = useState(false);
  const ref = useRef<HTMLLIElement>(null);
  const tabIndex = isTabStop ? 0 : -1;
  useEffect(() => {
    // Only the list scrolls: the form above it should stay where the user left it.
    const row = ref.current;
    if (isActive && row?.parentElement && !row.previousSibling) row.parentElement.scrollTop = 0;
  }, [isActive]);

  function onKeyDown(event: KeyboardEvent): void {
    const { nextElementSibling: next, previousElementSibling: previous } = ref.current ?? {};
    if (event.key === 'F2') setRenaming(true);
    else if (event.key === 'ArrowDown') focusRow(next);
    else if (event.key === 'ArrowUp') focusRow(previous);
    else if (event.key === 'Delete') {
      focusRow(next ?? previous);
      app.activities.close(activity);
    } else return;
    event.preventDefault();
  }

  return (
    <li ref={ref} className={styles.row} data-status={run.status} data-active={isActive}>
      <button
        type="button"
        className={styles.run}
        tabIndex={tabIndex}
        aria-current={isActive}
        title={tooltipOf(run)}
        onClick={() => app.show(activity)}
        onDoubleClick={() => setRenaming(true)}
        onKeyDown={onKeyDown}
      >
        <StatusIcon run={run} />
        <span className={styles.title}>{run.title}</span>
        <span className={styles.elapsed}>
          {run.progress && run.beganAt !== null ? (
            <Stopwatch since={run.beganAt} />
          ) : (
            run.elapsedNs !== null && formatDuration(run.elapsedNs)
          )}
        </span>
        <span className={styles.detail}>{detailOf(run)}</span>
        <span className={styles.time}>{timeOf(run.createdAt)}</span>
      </button>
      {isRenaming && <TitleEditor activity={activity} onDone={() => setRenaming(false)} />}
      {isComparable && (
        <IconButton
          className={classNames(styles.action, styles.compare)}
          tabIndex={tabIndex}
          icon={GitCompareArrows}
          label={`Compare the editor with ${run.title}`}
          onClick={() => app.notices.attempt(app.versions.compareWith(activity))}
        />
      )}
      <IconButton
        className={styles.action}
        tabIndex={tabIndex}
        icon={isBusy(run) ? Square : X}
        label={`${isBusy(run) ? 'Stop' : 'Close'} ${run.title}`}
        onClick={() => (isBusy(run) ? activity.stop() : app.activities.close(activity))}
      />
    </li>
  );
});

export function RunsList(): ReactNode {
  const runs = useModel(() => app.activities.state.all);
  const activeId = useModel(() => app.onScreen?.id ?? null);
  if (runs.length === 0) return <p className={styles.empty}>Each run and result is kept here.</p>;
  return (
    <ul aria-label="Runs" className={styles.list}>
      {runs.map((run, place) => (
        <Row
          key={run.id}
          activity={run}
          isActive={run.id === activeId}
          isTabStop={activeId === null ? place === 0 : run.id === activeId}
        />
      ))}
    </ul>
  );
}
