import { summaryPhrases } from '#core/analysis/summary.ts';
import { ranking } from '#core/studies/compare/judge.ts';
import { distinctNames } from '#core/studies/compare/wording.ts';
import type { TimeRange } from '#core/timeline/detail.ts';
import { addChart } from '../../ui/charts/chart-frame.tsx';
import { Picture } from '../../ui/charts/picture.ts';
import type { Theme } from '../../ui/styles/theme.ts';
import { drawTimeline, NOT_POINTING } from '../../ui/timeline/draw/draw-timeline.ts';
import { svgPainter } from '../../ui/timeline/draw/svg-painter.ts';
import { timelineLegendItems } from '../../ui/timeline/legend.tsx';
import { coloringOf } from '../../ui/timeline/name-colors.ts';
import { frameOf } from '../../ui/timeline/scene/scene.ts';
import { layOut } from '../../ui/timeline/tracks/layout.ts';
import type { Compared, ComparedRun } from '../../model/activities/comparison.ts';
import { Ranking, rankingLegend } from './ranking-chart.tsx';
import { verdictOf } from './verdict.tsx';

/** About the width of a comment on a pull request, so that it is shown unscaled. */
const WIDTH = 860;
const ROW_HEIGHT = 21;
/** The ranking's headings and axis. */
const HEIGHT_AROUND_ROWS = 40;
const MOST_TIMELINES = 4;
const MOST_TIMELINE_HEIGHT = 720;
const HEADING = { size: 12, bold: true, color: '--text' };

function addTimeline(picture: Picture, run: ComparedRun, range: TimeRange, theme: Theme): void {
  const { trace, index, analysis } = run;
  const layout = layOut(trace, index, { compact: true });
  const scene = {
    ...{ trace, index, analysis, theme, layout, layer: index.commands, spans: trace.commands },
    ...{ offsetNs: analysis.startNs ?? 0, selection: null, ties: null, highlight: null },
    ...{ staged: false, arrows: false, criticalPath: false },
    coloring: coloringOf(trace, theme, null),
  };
  const height = layout.axisHeight + Math.min(layout.height, MOST_TIMELINE_HEIGHT);
  const painter = svgPainter(WIDTH, height, theme.font);
  drawTimeline(painter, frameOf(scene, range, { width: WIDTH, height }, 0), NOT_POINTING);
  picture.addDrawing(painter.svg, height);
  if (layout.height > MOST_TIMELINE_HEIGHT) picture.addText('Further tracks are left out.');
}

/** The verdict, the ranking, and the timelines of the baseline, the one in focus and the fastest. */
export function pictureOf(
  compared: Compared,
  focus: number,
  subject: string,
  theme: Theme,
): Picture {
  const { comparison, runs, viewport, hostCode } = compared;
  const { results, baseline } = comparison;
  const { tone, headline, details, warnings } = verdictOf(compared);
  const picture = new Picture(compared.title, WIDTH);
  picture.addText(headline, {
    size: 14,
    bold: true,
    color: tone === 'warning' ? '--warning' : '--text',
  });
  picture.addText(details, { size: 12, color: '--text' });
  picture.addWarnings(warnings.map((warning) => `Warning for ${warning}`));
  picture.addGap(4);
  picture.addText(subject);

  picture.addRule();
  picture.addText(
    `${comparison.versionsOf === 'kernel' ? 'Kernel' : 'Elapsed'} time, fastest first`,
    HEADING,
  );
  addChart(picture, HEIGHT_AROUND_ROWS + ROW_HEIGHT * results.length, (size) => (
    <Ranking comparison={comparison} size={size} />
  ));
  picture.addLegend(rankingLegend(comparison, theme));

  const names = distinctNames(comparison);
  const order = [...new Set([baseline ?? 0, ...ranking(results)])].filter((place) => runs[place]);
  const kept = [...new Set([order[0], focus, ...order])].slice(0, MOST_TIMELINES);
  const drawn = order.flatMap((place) => {
    const run = runs[place];
    return run && kept.includes(place) ? { run, name: names[place] } : [];
  });
  for (const { run, name } of drawn) {
    const summary = summaryPhrases(run.trace, run.analysis).join(' · ');
    picture.addRule();
    picture.addText(name, HEADING);
    picture.addText(hostCode.length > 0 ? `One traced run: ${summary}` : summary);
    picture.addGap(2);
    addTimeline(picture, run, viewport.getState().range, theme);
  }
  const hazards = drawn.some(({ run }) => run.analysis.hazardCount);
  picture.addGap(4);
  picture.addLegend(
    timelineLegendItems(
      drawn.map(({ run }) => run.index),
      theme,
      { hazards },
    ),
  );

  const some = `The timelines of ${drawn.length} of the ${results.length} are shown.`;
  const method = [...comparison.notes, ...(drawn.length < results.length ? [some] : [])];
  picture.addCaption({ subject: method.join(' '), warnings: [] });
  return picture;
}
