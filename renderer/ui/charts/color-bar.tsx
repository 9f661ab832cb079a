import { interpolateViridis, range } from 'd3';
import { useId, type ReactNode } from 'react';

/** The colour of a share from 0 to 1: perceptually even, and safe for colour-blind readers. */
export const ramp = interpolateViridis;

interface ColorBarProps {
  x: number;
  top: number;
  bottom: number;
  labels: readonly { share: number; label: string }[];
}

const WIDTH = 10;
const STOPS = 16;

/** The legend of a continuous colour scale. It lies within the chart, so that exports carry it. */
export function ColorBar({ x, top, bottom, labels }: ColorBarProps): ReactNode {
  const id = `ramp-${useId().replace(/\W/g, '')}`;
  return (
    <g pointerEvents="none">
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
