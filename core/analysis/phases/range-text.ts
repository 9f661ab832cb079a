import type { TimeSpan } from '../../trace/model.ts';

const UNIT_NS: Record<string, number> = { ns: 1, us: 1e3, µs: 1e3, μs: 1e3, ms: 1e6, s: 1e9 };

export const RANGE_FORMS = 'NAME[:N], iteration:N, steady, or START..END as in 1.5s..2s';

function timeOf(text: string, ifEmpty: number): number {
  if (text.trim() === '') return ifEmpty;
  const [, digits, unit] = /^\s*(\d+\.?\d*|\.\d+)\s*(\p{L}*)\s*$/u.exec(text) ?? [];
  if (Number(digits) === 0) return 0;
  return Object.hasOwn(UNIT_NS, unit) ? Math.round(Number(digits) * UNIT_NS[unit]) : NaN;
}

/** Null for text that is no `START..END`. Either may be left out, and one that is no time is NaN. */
export function parseTimes(text: string): TimeSpan | null {
  const sides = text.split('..');
  return sides.length === 2 ? [timeOf(sides[0], 0), timeOf(sides[1], Infinity)] : null;
}

/** The RANGE for a stretch of time, to the nanosecond. */
export function timesAsText(start: number, end: number): string {
  const unit = end >= 1e9 ? 's' : end >= 1e6 ? 'ms' : 'us';
  const text = (ns: number): string =>
    (Math.max(0, Math.round(ns)) / UNIT_NS[unit]).toFixed(9).replace(/\.?0+$/, '') + unit;
  return `${text(start)}..${text(end)}`;
}
