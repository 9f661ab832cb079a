import { format, max, scaleLinear, scaleSymlog, sum } from 'd3';
import { useRef, type KeyboardEvent, type PointerEvent, type ReactNode } from 'react';
import { countOf, formatDuration } from '#core/base/units.ts';
import type { Spread } from '#core/studies/work-groups/study.ts';
import { Axis, plotWithin, powersWithin, ticksAt } from '../../ui/charts/axis.tsx';
import { ChartFrame, ChartSvg } from '../../ui/charts/chart-frame.tsx';
import { ramp } from '../../ui/charts/color-bar.tsx';
import { pointerOf } from '../../ui/charts/use-pointer.ts';
import { Button } from '../../ui/components/button.tsx';
import type { Size } from '../../ui/components/use-size.ts';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import type { Coloring } from './coloring.ts';
import styles from './work-groups.module.css';

const MARGINS = { left: 38, top: 6, right: 22, bottom: 20 };

interface HistogramProps {
  spread: Spread;
  coloring: Coloring;
}

/** The lower edge of a bin; one past the last bin gives the slowest group's time. */
function edgeOf({ whole: [low, high], histogram }: Spread, bin: number): number {
  return bin === histogram.length ? high : low + ((high - low) * bin) / histogram.length;
}

function useChosenBins(spread: Spread): [first: number, last: number] | null {
  const filter = useModel(() => app.views.workGroups.state.filter);
  if (!filter) return null;
  const first = spread.histogram.findIndex((_, bin) => edgeOf(spread, bin) >= filter[0]);
  return [first, spread.histogram.findLastIndex((_, bin) => edgeOf(spread, bin + 1) <= filter[1])];
}

function Bars({ spread, coloring, ...size }: HistogramProps & Size): ReactNode {
  const { histogram, whole } = spread;
  const plot = plotWithin(size, MARGINS);
  const x = scaleLinear([0, histogram.length], [plot.left, plot.right]);
  const most = max(histogram) ?? 1;
  // On a linear scale the few slow groups that matter would be too low to see.
  const y = scaleSymlog([0, most], [plot.bottom, plot.top]);
  const share = scaleLinear(coloring.domain, [0, 1]).clamp(true);
  const chosen = useChosenBins(spread);
  const anchor = useRef(0);

  function choose(...bins: number[]): void {
    const within = bins.map((bin) => Math.min(histogram.length - 1, Math.max(0, bin)));
    const filter = [
      edgeOf(spread, Math.min(...within)),
      edgeOf(spread, Math.max(...within) + 1),
    ] as const;
    if (String(filter) !== String(app.views.workGroups.state.filter))
      app.views.workGroups.change({ filter });
  }
  const binAt = (event: PointerEvent) => Math.floor(x.invert(pointerOf(event).x));

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Escape') app.views.workGroups.change({ filter: null });
    if (event.key !== 'ArrowLeft' && event.key !== 'ArrowRight') return;
    const step = event.key === 'ArrowLeft' ? -1 : 1;
    const [first, last] = chosen ?? [0, histogram.length - 1];
    if (event.shiftKey) choose(first, last + step);
    else choose(first + step, last);
  }

  return (
    <ChartSvg
      label="Groups by duration. Drag to filter the map; the arrow keys move the filter’s lower end, and with Shift its upper end."
      className={styles.histogramMarks}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        anchor.current = binAt(event);
        choose(anchor.current);
      }}
      onPointerMove={(event) => {
        if (event.currentTarget.hasPointerCapture(event.pointerId))
          choose(anchor.current, binAt(event));
      }}
    >
      {chosen && (
        <rect
          className={styles.chosen}
          x={x(chosen[0])}
          width={x(chosen[1] + 1) - x(chosen[0])}
          y={plot.top}
          height={plot.bottom - plot.top}
        />
      )}
      <Axis
        side="left"
        plot={plot}
        grid
        ticks={ticksAt(powersWithin([1, most], 10, 3), y, format('~s'))}
      />
      {histogram.map((count, bin) => (
        <rect
          key={bin}
          x={x(bin)}
          width={Math.max(1, x(1) - x(0) - 1)}
          y={y(count)}
          height={plot.bottom - y(count)}
          fill={
            coloring.measure === 'duration' ? ramp(share(edgeOf(spread, bin + 0.5))) : undefined
          }
          opacity={chosen && (bin < chosen[0] || bin > chosen[1]) ? 0.25 : 1}
        />
      ))}
      <Axis
        side="bottom"
        plot={plot}
        ticks={ticksAt(
          whole[1] > whole[0] ? [0, histogram.length / 2, histogram.length] : [0],
          x,
          (bin) => formatDuration(edgeOf(spread, bin)),
        )}
      />
    </ChartSvg>
  );
}

export function Histogram({ kernel, ...props }: HistogramProps & { kernel: string }): ReactNode {
  const { spread } = props;
  const chosen = useChosenBins(spread);
  const count = chosen && sum(spread.histogram.slice(chosen[0], chosen[1] + 1));
  return (
    <ChartFrame
      title="Groups by duration"
      note={count === null ? 'Drag to filter' : countOf(count, 'group')}
      inPicture={() => ({
        title: `Work-groups of ${kernel} by duration`,
        note: `Counts are on a logarithmic scale${count === null ? '' : `. The full bars hold ${countOf(count, 'group')}`}`,
      })}
      className={styles.histogram}
      actions={
        chosen && (
          <Button
            variant="link"
            aria-label="Clear the filter"
            onClick={() => app.views.workGroups.change({ filter: null })}
          >
            Clear
          </Button>
        )
      }
      csv={() => [
        ['from_ns', 'to_ns', 'groups'],
        ...spread.histogram.map((groups, bin) => [
          edgeOf(spread, bin),
          edgeOf(spread, bin + 1),
          groups,
        ]),
      ]}
    >
      {(size) => <Bars {...props} {...size} />}
    </ChartFrame>
  );
}
