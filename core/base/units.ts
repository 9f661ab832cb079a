import { formatLocale } from 'd3';

/** Shown wherever a figure is undefined. */
export const NO_VALUE = '–';

type Figure = number | null | undefined;

function isDefined(value: Figure): value is number {
  return Number.isFinite(value);
}

/** To `digits` significant figures, but never coarser than a whole unit. */
function rounded(size: number, digits: number): number {
  return size >= 10 ** digits ? Math.round(size) : Number(size.toPrecision(digits));
}

function scaled(value: number, step: number, units: readonly string[], digits: number): string {
  let unit = 0;
  let size = Math.abs(value);
  while (unit < units.length - 1 && rounded(size, digits) >= step) {
    size /= step;
    unit++;
  }
  const whole = Number.isInteger(size) && (unit === 0 || step === 1024);
  const text =
    whole || rounded(size, digits) >= 10 ** digits ? size.toFixed(0) : size.toPrecision(digits);
  return `${value < 0 ? '-' : ''}${text} ${units[unit]}`;
}

export function formatDuration(ns: Figure, digits = 3): string {
  return isDefined(ns) ? scaled(ns, 1000, ['ns', 'µs', 'ms', 's'], digits) : NO_VALUE;
}

export function formatBytes(bytes: Figure): string {
  return isDefined(bytes) ? scaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB'], 3) : NO_VALUE;
}

export function formatRate(bytesPerSecond: Figure): string {
  if (!isDefined(bytesPerSecond)) return NO_VALUE;
  return scaled(bytesPerSecond, 1000, ['B/s', 'kB/s', 'MB/s', 'GB/s', 'TB/s'], 3);
}

export function formatOperationRate(perSecond: Figure): string {
  if (!isDefined(perSecond)) return NO_VALUE;
  return scaled(perSecond / 1e6, 1000, ['MFLOP/s', 'GFLOP/s', 'TFLOP/s'], 3);
}

// The first use of Intl takes 20 ms, which a short command would pay in each of its processes.
const withCommas = formatLocale({
  ...{ decimal: '.', thousands: ',', grouping: [3], minus: '-' },
  currency: ['', ''],
}).format(',.3~f');

export function formatCount(count: Figure): string {
  return isDefined(count) ? withCommas(count) : NO_VALUE;
}

/** Three figures, where a column has no room for more: 1.05M. */
export function formatShortCount(count: Figure): string {
  if (!isDefined(count)) return NO_VALUE;
  if (count < 9999.5) return formatCount(Math.round(count));
  return scaled(count, 1000, ['', 'k', 'M', 'G', 'T', 'P'], 3).replace(' ', '');
}

/** Never rounds to all or nothing, since "0% overlapped" is a claim of its own. */
export function formatPercent(share: Figure): string {
  if (!isDefined(share)) return NO_VALUE;
  const percent = Math.round(share * 100);
  if (percent === 0 && share > 0) return '<1%';
  if (percent === 100 && share < 1) return '>99%';
  return `${percent}%`;
}

export function countOf(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : plural}`;
}

/** Such as `Dec 25, 2026, 10:18`, in the user's time zone. Undefined for what is no date. */
export function formatDate(given: string | number | undefined): string | undefined {
  const date = new Date(given ?? NaN);
  if (Number.isNaN(date.getTime())) return undefined;
  return date.toLocaleString('en-US', {
    dateStyle: 'medium',
    timeStyle: 'short',
    hourCycle: 'h23',
  });
}

/** Such as `08:16:46`, in the user's time zone. */
export function formatTimeOfDay(date: Date): string {
  return [date.getHours(), date.getMinutes(), date.getSeconds()]
    .map((part) => String(part).padStart(2, '0'))
    .join(':');
}
