import type { ReactNode } from 'react';
import { hasStatus, WAITING_CALLS, type TimelineIndex } from '#core/timeline/index.ts';
import { COMMAND_TYPES } from '#core/trace/model.ts';
import { kindLegendItems, Legend, type LegendItem } from '../components/legend.tsx';
import { COMMAND_KINDS, KIND_OF_TYPE, kindColor } from '../styles/kinds.ts';
import { useTheme, type Theme } from '../styles/theme.ts';
import type { NameColors } from './name-colors.ts';
import { hostWaitingColor } from './tracks/thread-track.ts';
import { stageColor } from './draw/stages.ts';

export interface LegendOptions {
  /** Whether the queued and submitted stages are drawn, as they are not in a compact timeline. */
  waiting?: boolean;
  hazards?: boolean;
  criticalPath?: boolean;
  nameColors?: NameColors | null;
}

/** Statistics has the colours of the rest. */
const MOST_NAMES = 4;
const LONGEST_NAME = 18;

function nameLegendItems(colors: NameColors): LegendItem[] {
  const named = [...colors].slice(0, MOST_NAMES).map(([name, color]) => ({
    label: name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name,
    color,
  }));
  return [...named, { label: 'Other commands', color: kindColor('sync') }];
}

/** Only what the traces hold. */
export function timelineLegendItems(
  indexes: readonly TimelineIndex[],
  theme: Theme,
  options: LegendOptions,
): LegendItem[] {
  const some = (test: (index: TimelineIndex) => boolean): boolean => indexes.some(test);
  const kinds = COMMAND_KINDS.filter((kind) =>
    COMMAND_TYPES.some(
      (type, code) =>
        KIND_OF_TYPE[type] === kind &&
        some(({ typesPresent }) => (typesPresent & (1 << code)) !== 0),
    ),
  );
  const waits = options.waiting && some(({ backlog }) => backlog.peak.some((peak) => peak > 0));
  const hasCalls = (kinds: number): boolean =>
    some((index) => (index.callKindsPresent & kinds) !== 0);
  const others: (LegendItem | false | undefined)[] = [
    waits && { label: 'Queued', color: stageColor(theme, 'queued') },
    waits && { label: 'Submitted', color: stageColor(theme, 'submitted') },
    hasCalls(~WAITING_CALLS) && { label: 'Host call', color: theme.textFaint },
    hasCalls(WAITING_CALLS) && { label: 'Host waiting', color: hostWaitingColor(theme) },
    some(({ untimedCalls }) => untimedCalls.length > 0) && {
      label: 'Untimed',
      color: theme.borderStrong,
      shape: 'outline',
    },
    some((index) => hasStatus(index, 'failed')) && { label: 'Failed', color: theme.danger },
    some((index) => hasStatus(index, 'unfinished')) && {
      label: 'Unfinished',
      color: theme.warning,
      shape: 'outline',
    },
    options.hazards && { label: 'Hazard', color: theme.danger, shape: 'dashed' },
    options.criticalPath && { label: 'Critical path', color: theme.accent, shape: 'line' },
  ];
  const commands = options.nameColors
    ? nameLegendItems(options.nameColors)
    : kindLegendItems(kinds);
  return [...commands, ...others.filter((item) => !!item)];
}

export function TimelineLegend({
  indexes,
  ...options
}: LegendOptions & { indexes: readonly TimelineIndex[] }): ReactNode {
  return <Legend items={timelineLegendItems(indexes, useTheme(), options)} />;
}
