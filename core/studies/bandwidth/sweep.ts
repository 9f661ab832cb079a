import * as z from 'zod';
import { inputError } from '../../base/errors.ts';
import { formatBytes } from '../../base/units.ts';
import { fitSeries, type Fit } from './fit.ts';
import { DIRECTIONS } from '../../analysis/transfer.ts';

export const MEMORIES = ['pageable', 'pinned', 'mapped'] as const;

const figure = z.number().positive().nullable();

const point = z.object({
  direction: z.enum([...DIRECTIONS, 'both']),
  /** An on-device copy has no host side, and is listed as `pageable`. */
  memory: z.enum(MEMORIES),
  /** One transfer's size. `both` moves that much each way, and its rate is the sum. */
  bytes: z.int().positive(),
  /** The median, then the 10th and the 90th percentile. All null for zero-copy. */
  bytesPerSecond: figure,
  lowBytesPerSecond: figure.default(null),
  highBytesPerSecond: figure.default(null),
  medianNs: z.number().nonnegative(),
  samples: z.int().positive(),
  zeroCopy: z.boolean(),
});
export type SweepPoint = z.infer<typeof point>;

const sweptDevice = z.object({
  name: z.string(),
  platform: z.string(),
  driver: z.string(),
  host: z.string().optional(),
  timing: z.enum(['device', 'host']),
});

export interface Sweep {
  device: z.infer<typeof sweptDevice>;
  /** An ISO 8601 date and time. */
  measuredAt: string;
  points: SweepPoint[];
  /** What was left out, and why. */
  notes: string[];
}

/** The note by which a part of a sweep is known, also in a file. */
export const ENDED_EARLY = 'The sweep ended early.';

export type SeriesKey = Pick<SweepPoint, 'direction' | 'memory'>;

export const SERIES: readonly SeriesKey[] = [
  ...MEMORIES.map((memory) => ({ direction: 'to-device' as const, memory })),
  ...MEMORIES.map((memory) => ({ direction: 'to-host' as const, memory })),
  { direction: 'on-device', memory: 'pageable' },
  { direction: 'both', memory: 'pageable' },
  { direction: 'both', memory: 'pinned' },
];

/** 1 KiB, 2 KiB… 256 MiB. */
export const DEFAULT_SIZES = Array.from({ length: 19 }, (_, step) => 1024 * 2 ** step);

export const DIRECTION_TITLES: Record<SeriesKey['direction'], string> = {
  'to-device': 'To device',
  'to-host': 'To host',
  'on-device': 'On device',
  both: 'Both ways',
};

export function titleOfSeries({ direction, memory }: SeriesKey): string {
  return DIRECTION_TITLES[direction] + (direction === 'on-device' ? '' : `, ${memory}`);
}

export type RatedPoint = SweepPoint & { bytesPerSecond: number };

export interface Series extends SeriesKey {
  /** Smallest first. */
  points: SweepPoint[];
  /** Those that are not zero-copy. */
  rated: RatedPoint[];
  fit: Fit | null;
}

export function seriesOf(sweep: Sweep): Series[] {
  return SERIES.flatMap((key) => {
    const points = sweep.points
      .filter(({ direction, memory }) => direction === key.direction && memory === key.memory)
      .sort((a, b) => a.bytes - b.bytes);
    const rated = points.filter((each): each is RatedPoint => each.bytesPerSecond !== null);
    return points.length > 0 ? [{ ...key, points, rated, fit: fitSeries(rated) }] : [];
  });
}

/** Why figures are missing, and which sizes were left out of them. */
export function notesOnFits(series: readonly Series[]): string[] {
  const unfitted = series.filter(({ fit }) => fit?.strayBytes === null).map(titleOfSeries);
  const strays = series.flatMap(({ fit, ...key }) =>
    fit?.strayBytes?.length
      ? [`${titleOfSeries(key)} at ${fit.strayBytes.map((bytes) => formatBytes(bytes)).join(', ')}`]
      : [],
  );
  return [
    ...(unfitted.length > 0
      ? [`No latency is given where no line describes the curve: ${unfitted.join('; ')}.`]
      : []),
    ...(strays.length > 0 ? [`Far off the line, and left out: ${strays.join('; ')}.`] : []),
  ];
}

const FORMAT = 'clscope-bandwidth';
const VERSION = 1;

const sweepFile = z.object({
  format: z.literal(FORMAT),
  version: z.int(),
  device: sweptDevice,
  measuredAt: z.string(),
  points: z.array(point),
  bothWays: z.array(point).default([]),
  notes: z.array(z.string()).default([]),
});

/** What `--json` prints and a saved sweep holds. `points` has only the three plain directions. */
export function sweepToJson(sweep: Sweep): object {
  return {
    format: FORMAT,
    version: VERSION,
    ...sweep,
    points: sweep.points.filter(({ direction }) => direction !== 'both'),
    bothWays: sweep.points.filter(({ direction }) => direction === 'both'),
    fits: seriesOf(sweep).flatMap(({ direction, memory, fit }) =>
      fit ? [{ direction, memory, ...fit }] : [],
    ),
  };
}

export function sweepToText(sweep: Sweep): string {
  return `${JSON.stringify(sweepToJson(sweep), null, 2)}\n`;
}

export function parseSweep(text: string): Sweep {
  const refuse = (reason: string) =>
    inputError(
      `This is not a saved bandwidth sweep: ${reason}.`,
      'Save one from the Bandwidth view, or with clscope bandwidth -o FILE.',
    );
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw refuse('it is not JSON');
  }
  const header = sweepFile.pick({ format: true, version: true }).safeParse(json);
  if (!header.success) throw refuse(`its "format" is not "${FORMAT}"`);
  if (header.data.version > VERSION)
    throw inputError('This sweep was saved by a newer clscope.', 'Update clscope to open it.');
  const parsed = sweepFile.safeParse(json);
  if (!parsed.success) throw refuse(`"${parsed.error.issues[0].path.join('.')}" is not valid`);
  const { device, measuredAt, points, bothWays, notes } = parsed.data;
  return { device, measuredAt, points: [...points, ...bothWays], notes };
}
