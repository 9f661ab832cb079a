import { range } from 'd3';
import { useId, type ReactNode } from 'react';

interface ColorBarProps {
  x: number;
  top: number;
  bottom: number;
  /** The colour at each share of the bar, from 0 at the bottom to 1. */
  ramp(share: number): string;
  labels: readonly { share: number; label: string }[];
}

const WIDTH = 10;
const STOPS = 16;

/** The legend of a continuous colour scale. It lies within the chart, so that exports carry it. */
export function ColorBar({ x, top, bottom, ramp, labels }: ColorBarProps): ReactNode {
  const id = `ramp-${useId().replace(/\W/g, '')}`;
  return (
    <g data-legend pointerEvents="none">
      <linearGradient id={id} x1="0" y1="1" x2="0" y2="0">
        {range(STOPS + 1).map((stop) => (
          <stop key={stop} offset={stop / STOPS} stopColor={ramp(stop / STOPS)} />
        ))}
      </linearGradient>
      <rect x={x} y={top} width={WIDTH} height={bottom - top} rx={2} fill={`url(#${id})`} />
      {labels.map(({ share, label }) => (
        <text key={share} x={x + WIDTH + 5} y={bottom - 4 - share * (bottom - top - 8)} dy="0.35em">
          {label}
        </text>
      ))}
    </g>
  );
}
