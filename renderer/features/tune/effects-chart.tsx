import { cumsum, extent, least, max, scaleLog, sum } from 'd3';
import { useMemo, type ReactNode } from 'react';
import { countOf, formatDuration } from '#core/base/units.ts';
import { byEffect, formatEffect, type Factor, type Level } from '#core/studies/tune/factors.ts';
import type { Trial } from '#core/studies/tune/model.ts';
import { ChartFrame, ChartSvg } from '../../ui/charts/chart-frame.tsx';
import { usePointer } from '../../ui/charts/use-pointer.ts';
import type { Size } from '../../ui/components/use-size.ts';
import { useTheme } from '../../ui/styles/theme.ts';
import { textWidth } from '../../ui/timeline/draw/fit-text.ts';
import { captionOf } from '../../model/activities/caption.ts';
import type { TuningActivity } from '../../model/activities/tuning.ts';
import { TrialTooltip } from './trial-tooltip.tsx';
import styles from './tune.module.css';

const AXIS_HEIGHT = 18;
const HEADING_HEIGHT = 24;
const ROW_HEIGHTS = { least: 14, most: 26 };
/** The frame's heading and padding. */
const FRAME_HEIGHT = 46;
const TIMES_WIDTH = 62;
const TICK_SPACING = 64;
const BAR_WIDTH = 56;
/** An effect that rests on fewer says so. */
const FEW_SETS = 3;

interface EffectsProps {
  activity: TuningActivity;
  factors: Factor[];
  chosen: Trial | null;
}

const rowsIn = (factors: Factor[]): number => sum(factors, ({ levels }) => levels.length);

/** Round times, spread over the width. A logarithmic scale's own ticks crowd towards each power of ten. */
function ticksOf(x: ReturnType<typeof scaleLog<number>>): number[] {
  const [left, right] = x.range();
  const count = Math.max(1, Math.floor((right - left) / TICK_SPACING));
  const [low, high] = x.domain();
  const digits = high / low > 30 ? 1 : high / low > 2 ? 2 : 3;
  const ticks = Array.from({ length: count }, (_, step) =>
    Number(x.invert(left + ((step + 0.5) * (right - left)) / count).toPrecision(digits)),
  );
  return [...new Set(ticks)];
}

function Strips({ activity, factors, chosen, width, height }: EffectsProps & Size): ReactNode {
  const { font } = useTheme();
  const [pointer, pointerHandlers] = usePointer();
  const labels = factors.flatMap(({ levels }) => levels.map(({ label }) => label));
  const left = 16 + (max(labels, (label) => textWidth(label, font)) ?? 0);
  const right = Math.max(left + 20, width - TIMES_WIDTH);
  const room = height - AXIS_HEIGHT - factors.length * HEADING_HEIGHT;
  const rowHeight = Math.min(ROW_HEIGHTS.most, room / rowsIn(factors));
  const ends = cumsum(factors, ({ levels }) => HEADING_HEIGHT + levels.length * rowHeight);
  const topOf = (index: number) => AXIS_HEIGHT + (index > 0 ? ends[index - 1] : 0);
  const nsOf = ({ medianNs }: Trial) => Math.max(1, medianNs ?? 1);
  const [fastest = 1, slowest = 1] = extent(
    factors[0].levels.flatMap((level) => level.right),
    nsOf,
  );
  const x = scaleLog([fastest, Math.max(slowest, fastest * 1.05)], [left + 4, right - 4]);
  const ticks = ticksOf(x);
  const greatest = Math.log(max(factors, ({ effect }) => effect) ?? 1) || 1;

  function trialAt(at: { x: number; y: number }): Trial | undefined {
    const index = factors.findLastIndex((_, each) => topOf(each) <= at.y);
    const row = Math.floor((at.y - topOf(index) - HEADING_HEIGHT) / rowHeight);
    const trials = index < 0 || row < 0 ? [] : (factors[index].levels.at(row)?.right ?? []);
    return at.x < left || at.x > right
      ? trials.at(0)
      : least(trials, (trial) => Math.abs(x(nsOf(trial)) - at.x));
  }
  const hovered = pointer && trialAt(pointer);

  function strip(factor: Factor, { label, right: trials, faults }: Level, y: number): ReactNode {
    // Thousands of trials fall on a few hundred pixels.
    const places = new Set(trials.map((trial) => Math.round(x(nsOf(trial)))));
    const isChosen = chosen?.status === 'ok' && factor.labelOf(chosen) === label;
    const best = trials.at(0);
    return (
      <g key={label} className={isChosen ? styles.chosenLevel : undefined}>
        <text x={left - 8} y={y} dy="0.35em" textAnchor="end">
          {label}
        </text>
        <path
          className={styles.marks}
          d={Array.from(places, (at) => `M${at},${y - 4}v8`).join('')}
        />
        {best && <circle className={styles.best} cx={x(nsOf(best))} cy={y} r={3} />}
        {isChosen && <circle className={styles.ring} cx={x(nsOf(chosen))} cy={y} r={5} />}
        <text x={width - 2} y={y} dy="0.35em" textAnchor="end">
          {best ? formatDuration(best.medianNs) : faults > 0 && 'none right'}
        </text>
      </g>
    );
  }

  function block(factor: Factor, index: number): ReactNode {
    const { name, effect, sets, levels } = factor;
    const top = topOf(index) + HEADING_HEIGHT;
    const yOf = (row: number) => top + (row + 0.5) * rowHeight;
    const bests = levels.flatMap(({ right: [best], right: { length } }, row) =>
      length > 0 ? `${x(nsOf(best))},${yOf(row)}` : [],
    );
    const bar = Math.max(1, (BAR_WIDTH * Math.log(effect ?? 1)) / greatest);
    return (
      <g key={name} data-factor={name}>
        <path className={styles.divider} d={`M0,${topOf(index) + 2.5}H${width}`} />
        <text className={styles.factor} x={0} y={top - 6}>
          {name}
          {sets > 0 && sets < FEW_SETS && (
            <tspan className={styles.caveat} dx={6}>
              {countOf(sets, 'comparison')}
            </tspan>
          )}
        </text>
        {effect !== null && (
          <rect
            className={styles.best}
            x={right - bar}
            y={top - 13}
            width={bar}
            height={6}
            rx={1}
          />
        )}
        <text className={styles.factor} x={width - 2} y={top - 6} textAnchor="end">
          {formatEffect(effect)}
        </text>
        <path
          className={styles.tick}
          d={ticks.map((ns) => `M${x(ns)},${top}v${levels.length * rowHeight}`).join('')}
        />
        <polyline className={styles.trend} points={bests.join(' ')} />
        {levels.map((level, row) => strip(factor, level, yOf(row)))}
      </g>
    );
  }

  return (
    <>
      <ChartSvg
        label="The times of the trials with each value of each parameter"
        className={hovered ? styles.pickable : undefined}
        onClick={() => hovered && activity.select(hovered)}
        {...pointerHandlers}
      >
        {ticks.map((ns) => (
          <text key={ns} x={x(ns)} y={12} textAnchor="middle">
            {formatDuration(ns)}
          </text>
        ))}
        <text x={width - 2} y={12} textAnchor="end">
          Best
        </text>
        {factors.map(block)}
      </ChartSvg>
      {pointer && hovered && <TrialTooltip pointer={pointer} trial={hovered} />}
    </>
  );
}

/** A block for each factor, the weightiest first, and in it a row for each value with a mark for each trial. */
export function EffectsChart({ activity, factors, chosen }: EffectsProps): ReactNode {
  const sorted = useMemo(() => byEffect(factors), [factors]);
  const rowsHeight = rowsIn(factors) * ROW_HEIGHTS.least;
  return (
    <ChartFrame
      isMain
      title="What matters"
      note="×: when it alone changed"
      style={{
        minHeight: FRAME_HEIGHT + AXIS_HEIGHT + factors.length * HEADING_HEIGHT + rowsHeight,
      }}
      inPicture={() => ({
        note: '×: the slowest over the fastest, where it alone changed',
        caption: captionOf(activity),
      })}
      csv={() => [
        ['name', 'effect', 'value', 'right_trials', 'other_trials', 'best_ns'],
        ...sorted.flatMap(({ name, effect, levels }) =>
          levels.map(({ label, right, faults }) => [
            name,
            effect,
            label,
            right.length,
            faults,
            right.at(0)?.medianNs ?? null,
          ]),
        ),
      ]}
    >
      {(size) => <Strips {...{ activity, chosen }} factors={sorted} {...size} />}
    </ChartFrame>
  );
}
