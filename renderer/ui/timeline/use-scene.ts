import { useMemo } from 'react';
import type { Analysis } from '#core/analysis/model.ts';
import type { TimelineIndex } from '#core/timeline/index.ts';
import { callOf, rowsListing } from '#core/timeline/neighbours.ts';
import { stagedLayer } from '#core/timeline/stages.ts';
import type { Trace } from '#core/trace/model.ts';
import type { Selection } from './scene/selection.ts';
import { useTheme } from '../styles/theme.ts';
import { layOut } from './tracks/layout.ts';
import type { Scene } from './scene/scene.ts';
import { useHighlight, type Lit } from './use-highlight.ts';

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
}

/** `room` is the height that the tracks may fill. */
export function useScene(props: SceneProps, room: number): Scene {
  const { trace, index, analysis, offsetNs = 0, axis, compact, lit, selection = null } = props;
  const { staged = false, arrows = true, criticalPath = false } = props;
  const theme = useTheme();

  const { layer, spans } = useMemo(
    () => (staged ? stagedLayer(trace) : { layer: index.commands, spans: trace.commands }),
    [staged, trace, index],
  );
  const layout = useMemo(
    () => layOut(trace, index, { axis, compact, room, staged: staged ? layer : undefined }),
    [trace, index, axis, compact, room, staged, layer],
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
