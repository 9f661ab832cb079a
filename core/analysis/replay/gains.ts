import { inputError } from '../../base/errors.ts';
import { suggest } from '../../base/suggest.ts';
import { formatDuration, formatPercent } from '../../base/units.ts';
import { type Trace, TypeCode } from '../../trace/model.ts';
import { FACTS } from '../blind-spots.ts';
import { type Groundwork, groundworkOf } from '../groundwork.ts';
import type { Analysis } from '../model.ts';
import type { Scope } from '../scope.ts';
import { REPLAY_NEEDS, replayer, spanOfScope } from './replay.ts';

/**
 * What the run gains when some processes end sooner. One that ran beside them may be what they, or
 * whoever started them, waited for, so the run ends no sooner than it does.
 */
export function gainOfRun(groundwork: Groundwork, gains: Map<Scope, number>): number {
  const whole = (ns: number): number => Math.max(0, Math.floor(ns));
  if (groundwork.scopes.length === 1) return whole(gains.get(groundwork.scopes[0]) ?? 0);
  const spans = groundwork.scopes
    .map((scope) => ({ span: spanOfScope(groundwork, scope), gainNs: gains.get(scope) ?? 0 }))
    .sort((a, b) => a.span[0] - b.span[0]);
  // Processes that follow one another add their gains.
  let [totalNs, was, is] = [0, -Infinity, -Infinity];
  for (const {
    span: [start, end],
    gainNs,
  } of spans) {
    if (start >= was) {
      totalNs += was - is || 0;
      is = -Infinity;
    }
    was = Math.max(was, end);
    is = Math.max(is, end - gainNs);
  }
  return whole(totalNs + (was - is || 0));
}

/** Such as `4.00 ms (12%)`, or `4.00 ms (1% of the wall time)` where that is the headline. */
export function formatGain({ wall, activeNs }: Analysis, gainNs: number): string {
  const [wholeNs, whole] = wall?.isHeadline ? [wall.ns, ' of the wall time'] : [activeNs, ''];
  return formatDuration(gainNs) + (wholeNs ? ` (${formatPercent(gainNs / wholeNs)}${whole})` : '');
}

export interface WhatIf {
  kernel: string;
  /** How many times as fast. */
  factor: number;
  gainNs: number | null;
  /** What the trace does not tell, where there is no gain. */
  lacks?: string;
}

/** How much shorter the run would be if every launch of a kernel were `factor` times as fast. */
export function whatIf(trace: Trace, kernel: string, factor: number): WhatIf {
  const { type, name } = trace.commands;
  const kernels = new Set(name.filter((_, row) => type[row] === TypeCode.kernel));
  const index = trace.names.indexOf(kernel);
  if (!kernels.has(index)) {
    const known = Array.from(kernels, (each) => trace.names[each]);
    throw inputError(`No kernel named "${kernel}" was launched.`, suggest(kernel, known));
  }
  const groundwork = groundworkOf(trace);
  const replay = replayer(groundwork);
  const isIt = (row: number): boolean => name[row] === index && type[row] === TypeCode.kernel;
  const gains = new Map<Scope, number>();
  for (const scope of groundwork.scopes.filter(({ rows }) => rows.some(isIt))) {
    const gainNs = replay(scope, { scale: (row) => (isIt(row) ? 1 / factor : 1) });
    const lacked = REPLAY_NEEDS.find((fact) => !scope.has[fact]) ?? 'host-waits';
    if (gainNs === null) return { kernel, factor, gainNs, lacks: FACTS[lacked] };
    gains.set(scope, gainNs);
  }
  return { kernel, factor, gainNs: gainOfRun(groundwork, gains) };
}

/** Worded to follow "If blur were 2 times as fast,". */
export function describeWhatIf(analysis: Analysis, { gainNs, lacks }: WhatIf): string {
  if (gainNs === null) return `the gain is unknown: this trace does not tell ${lacks}`;
  if (gainNs === 0) return 'the run would be no shorter (derived)';
  return `the run would be ${formatGain(analysis, gainNs)} shorter (derived)`;
}
