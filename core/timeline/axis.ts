import { tickStep } from 'd3';
import type { Nanoseconds } from '../trace/model.ts';
import type { TimeRange } from './detail.ts';

export interface TimeAxis {
  /** Deep in a trace, ticks count from this time, so that their labels stay short and exact. */
  base: string | null;
  ticks: { time: Nanoseconds; label: string }[];
  stepNs: number;
}

const UNITS = ['ns', 'µs', 'ms', 's'];
const MOST_DIGITS = 5;

function unitFor(ns: number): number {
  return Math.min(UNITS.length - 1, Math.max(0, Math.floor(Math.log10(Math.abs(ns)) / 3)));
}

/** Every digit, grouped in threes: `1.204 350 007 s`. */
export function formatInstant(ns: Nanoseconds): string {
  const unit = unitFor(ns);
  const digits = Math.abs(Math.round(ns)).toString();
  const whole = digits.slice(0, digits.length - 3 * unit);
  const groups = digits.slice(whole.length).match(/.../g) ?? [];
  while (groups.at(-1) === '000') groups.pop();
  const fraction = groups.length > 0 ? `.${groups.join('\u202f')}` : '';
  return `${ns < 0 ? '-' : ''}${whole}${fraction} ${UNITS[unit]}`;
}

/** About `count` ticks at round times, never closer than a nanosecond. */
export function timeAxis(range: TimeRange, count: number): TimeAxis {
  const stepNs = Math.max(1, tickStep(range.start, range.end, Math.max(1, count)));
  const stepPower = Math.floor(Math.log10(stepNs));
  const baseStep = 1000 ** Math.ceil((stepPower + 2) / 3);
  const needsBase = range.end >= 10 ** (stepPower + MOST_DIGITS - 1);
  const base = needsBase ? Math.floor(range.start / baseStep) * baseStep : 0;
  const unit = unitFor(range.end - base);
  const decimals = Math.max(0, 3 * unit - stepPower);

  const ticks: TimeAxis['ticks'] = [];
  for (let time = Math.ceil(range.start / stepNs) * stepNs; time <= range.end; time += stepNs) {
    const figure = ((time - base) / 1000 ** unit).toFixed(decimals);
    const label = base > 0 ? `+${figure} ${UNITS[unit]}` : `${figure} ${UNITS[unit]}`;
    ticks.push({ time: time + 0, label: time === 0 ? '0' : label });
  }
  return { base: base > 0 ? formatInstant(base) : null, ticks, stepNs };
}
