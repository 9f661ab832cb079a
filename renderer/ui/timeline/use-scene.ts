import { useContext, useMemo } from 'react';
import { lanesByName } from '#core/timeline/by-name.ts';
import type { Analysis } from '#core/analysis/model.ts';
import type { TimelineIndex } from '#core/timeline/index.ts';
import { callOf, rowsListing } from '#core/timeline/neighbours.ts';
import { stagedLayer } from '#core/timeline/stages.ts';
import type { Trace } from '#core/trace/model.ts';
import type { Lanes, Spans } from '#core/trace/lanes.ts';
import { highlightOf, type Highlight } from '#core/timeline/subset.ts';
import { useTheme } from '../styles/theme.ts';
import { useAnswer } from '../host.ts';
import type { InputOf } from '../../platform/worker/tasks.ts';
import type { Selection } from './scene/selection.ts';
import { coloringOf, NameColorsContext } from './name-colors.ts';
import { layOut } from './tracks/layout.ts';
import type { Scene } from './scene/scene.ts';

interface Lit {
  rows: ArrayLike<number>;
  calls?: ArrayLike<number>;
}

/** Up to this many take a few milliseconds, which is less than a trip to the worker. */
const MOST_IN_WINDOW = 50_000;
const NO_CALLS: number[] = [];

function useHighlight(
  trace: Trace,
  commandLanes: Lanes,
  callLanes: Lanes,
  spans: Spans,
  lit: Lit | null | undefined,
): Highlight | null {
  const { rows, calls = NO_CALLS } = lit ?? {};
  const { highlight, question } = useMemo(() => {
    if (!rows) return {};
    const lanes = { commands: commandLanes, calls: callLanes };
    if (rows.length + calls.length <= MOST_IN_WINDOW)
      return { highlight: highlightOf(trace, lanes, rows, calls, spans) };
    return { question: { trace, given: [lanes, rows, calls, spans] } as InputOf<'highlight'> };
  }, [trace, commandLanes, callLanes, spans, rows, calls]);
  const { answer } = useAnswer('highlight', question ?? null);
  return highlight ?? answer ?? null;
}

export interface SceneProps {
  trace: Trace;
  index: TimelineIndex;
  analysis: Analysis | null;
  /** The trace's time that is shown at the viewport's zero. */
  offsetNs?: number;
  axis?: boolean;
  compact?: boolean;
  /** Gives each command a place for its queued and submitted stages. */
  staged?: boolean;
  arrows?: boolean;
  /** Joins the commands of the critical path. */
  criticalPath?: boolean;
  /** These stand out and the rest is dimmed. Keep the lists stable between renders. */
  lit?: Lit | null;
  selection?: Selection | null;
  folded?: ReadonlySet<number>;
}

/** `room` is the height that the tracks may fill. */
export function useScene(props: SceneProps, room: number): Scene {
  const { trace, index, analysis, offsetNs = 0, axis, compact, lit, selection = null } = props;
  const { staged = false, arrows = true, criticalPath = false, folded } = props;
  const theme = useTheme();
  const nameColors = useContext(NameColorsContext);
  const coloring = useMemo(() => coloringOf(trace, theme, nameColors), [trace, theme, nameColors]);

  const { layer, spans } = useMemo(
    () => (staged ? stagedLayer(trace) : { layer: index.commands, spans: trace.commands }),
    [staged, trace, index],
  );
  const iterations = analysis?.iterations;
  const byName = useMemo(
    () => (analysis && !compact ? lanesByName(trace, analysis) : null),
    [trace, analysis, compact],
  );
  const layout = useMemo(
    () =>
      layOut(trace, index, {
        axis,
        compact,
        room,
        folded,
        iterations,
        byName,
        staged: staged ? layer : undefined,
      }),
    [trace, index, axis, compact, room, folded, iterations, byName, staged, layer],
  );

  const highlight = useHighlight(trace, layer, index.calls, spans, lit);

  const row = selection?.kind === 'command' ? selection.row : null;
  const ties = useMemo(
    () =>
      row === null
        ? null
        : { dependents: rowsListing(trace.commands.waitsFor, row), call: callOf(trace, row) },
    [trace, row],
  );

  return useMemo(
    () => ({
      trace,
      index,
      analysis,
      theme,
      coloring,
      layout,
      layer,
      spans,
      staged,
      offsetNs,
      selection,
      ties,
      highlight,
      arrows,
      criticalPath,
    }),
    [
      trace,
      index,
      analysis,
      theme,
      coloring,
      layout,
      layer,
      spans,
      staged,
      offsetNs,
      selection,
      ties,
      highlight,
      arrows,
      criticalPath,
    ],
  );
}
