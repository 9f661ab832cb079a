import type { ReactNode } from 'react';
import type { Size } from '../components/use-size.ts';
import styles from './chart.module.css';

/** The part of a chart's area that holds its marks, in CSS pixels. */
export interface Plot {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** `margins` are the room left on each side for the axes. */
export function plotWithin({ width, height }: Size, margins: Plot): Plot {
  const { left, top } = margins;
  const right = Math.max(left + 1, width - margins.right);
  return { left, top, right, bottom: Math.max(top + 1, height - margins.bottom) };
}

export interface Tick {
  /** In CSS pixels, along the axis. */
  at: number;
  label: string;
}

export function ticksAt(
  values: readonly number[],
  scale: (value: number) => number,
  format: (value: number) => string,
): Tick[] {
  return values.map((value) => ({ at: scale(value), label: format(value) }));
}

/** The powers of `base` within the domain, thinned evenly to at most `count`. */
export function powersWithin([low, high]: number[], base: number, count: number): number[] {
  const exponentOf = (value: number) => Math.log(value) / Math.log(base);
  const first = Math.ceil(exponentOf(low) - 1e-9);
  const length = Math.floor(exponentOf(high) + 1e-9) - first + 1;
  const stride = Math.ceil(length / Math.max(1, Math.floor(count)));
  return Array.from({ length }, (_, step) => first + step)
    .filter((exponent) => exponent % stride === 0)
    .map((exponent) => base ** exponent);
}

interface AxisProps {
  side: 'bottom' | 'left';
  plot: Plot;
  ticks: readonly Tick[];
  /** Needs a margin of 34 pixels at the bottom; on the left, of 58. */
  title?: string;
  /** Rules each tick across the plot. */
  grid?: boolean;
}

const TICK_LENGTH = 4;
const TITLE_OFFSET = 58;

export function Axis({ side, plot, ticks, title, grid }: AxisProps): ReactNode {
  const { left, top, right, bottom } = plot;
  const path = (segment: (at: number) => string) => ticks.map(({ at }) => segment(at)).join('');
  if (side === 'bottom') {
    const marks = path((x) => `M${x},${bottom}v${TICK_LENGTH}`);
    return (
      <g textAnchor="middle" pointerEvents="none">
        {grid && <path className={styles.grid} d={path((x) => `M${x},${top}V${bottom}`)} />}
        <path className={styles.rule} d={`M${left},${bottom}H${right}${marks}`} />
        {ticks.map(({ at, label }, index) => (
          <text key={index} x={at} y={bottom + 16}>
            {label}
          </text>
        ))}
        {title && (
          <text x={(left + right) / 2} y={bottom + 31}>
            {title}
          </text>
        )}
      </g>
    );
  }
  return (
    <g textAnchor="end" pointerEvents="none">
      {grid ? (
        <path className={styles.grid} d={path((y) => `M${left},${y}H${right}`)} />
      ) : (
        <path className={styles.rule} d={path((y) => `M${left},${y}h${-TICK_LENGTH}`)} />
      )}
      {ticks.map(({ at, label }, index) => (
        <text key={index} x={left - TICK_LENGTH - 3} y={at} dy="0.35em">
          {label}
        </text>
      ))}
      {title && (
        <text
          textAnchor="middle"
          transform={`translate(${Math.max(9, left - TITLE_OFFSET)},${(top + bottom) / 2}) rotate(-90)`}
        >
          {title}
        </text>
      )}
    </g>
  );
}
