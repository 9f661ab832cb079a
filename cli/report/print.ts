import { analyse } from '#core/analysis/analyse.ts';
import type { Trace } from '#core/trace/model.ts';
import { printJson, printLine } from '../support/print.ts';
import { reportAsJson } from './json.ts';
import { SECTIONS } from './sections.ts';

export interface ReportOptions {
  json?: boolean;
  /** Further fields for the JSON, such as a run's buffer previews. */
  extra?: Record<string, unknown>;
}

export function formatReport(trace: Trace): string {
  const analysis = analyse(trace);
  return SECTIONS.map((section) => section(trace, analysis).join('\n'))
    .filter(Boolean)
    .join('\n\n');
}

export function printReport(trace: Trace, { json, extra }: ReportOptions = {}): void {
  if (json) printJson({ ...reportAsJson(trace, analyse(trace)), ...extra });
  else printLine(formatReport(trace));
}
