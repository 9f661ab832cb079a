import { analyse, type AnalysisOptions } from '#core/analysis/analyse.ts';
import { describeWhatIf, type WhatIf } from '#core/analysis/replay/gains.ts';
import type { Trace } from '#core/trace/model.ts';
import { printJson, printLine } from '../support/print.ts';
import { reportAsJson } from './json.ts';
import { wrap } from './layout.ts';
import { SECTIONS } from './sections.ts';

export interface ReportOptions extends AnalysisOptions {
  json?: boolean;
  whatIfs?: WhatIf[];
  /** Further fields for the JSON, such as a run's buffer previews. */
  extra?: Record<string, unknown>;
}

export function formatReport(trace: Trace, options: ReportOptions = {}): string {
  const analysis = analyse(trace, options);
  const answers = options.whatIfs?.map((each) =>
    wrap(`If ${each.kernel} were ${each.factor} times as fast, ${describeWhatIf(analysis, each)}.`),
  );
  return [...SECTIONS.map((section) => section(trace, analysis)), answers ?? []]
    .map((lines) => lines.join('\n'))
    .filter(Boolean)
    .join('\n\n');
}

export function printReport(trace: Trace, options: ReportOptions = {}): void {
  const { json, extra, whatIfs } = options;
  if (!json) return printLine(formatReport(trace, options));
  const whatIf = whatIfs?.map(({ kernel, factor, gainNs }) => ({ kernel, factor, gainNs }));
  printJson({
    ...reportAsJson(trace, analyse(trace, options)),
    ...(whatIf && { whatIf }),
    ...extra,
  });
}
