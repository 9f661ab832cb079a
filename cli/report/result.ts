import { analyse } from '#core/analysis/analyse.ts';
import { describeChoices, type Provenance } from '#core/protocol/provenance.ts';
import type { Result } from '#core/protocol/results.ts';
import { sweepToJson } from '#core/studies/bandwidth/sweep.ts';
import type { ExplainedTrace } from '#core/studies/compare/traces.ts';
import { printable, printJson, printLine } from '../support/print.ts';
import { comparisonAsJson, formatComparison } from './comparison.ts';
import { printExplanation } from './explanation.ts';
import { printSweep } from './sweep.ts';
import { printTuning } from './tuning.ts';

interface ResultOptions {
  json?: boolean;
  /** A comparison's traces, where they have been analysed already. */
  runs?: ExplainedTrace[];
}

/** The same whether the result was just measured or is read from a file. */
export function printResult(result: Result, { json, runs }: ResultOptions): void {
  if (result.kind === 'bandwidth')
    return json ? printJson(sweepToJson(result.sweep)) : printSweep(result.sweep);
  if (result.kind === 'tune') return json ? printJson(result.tuning) : printTuning(result.tuning);
  if (result.kind === 'explain')
    return json
      ? printJson(result.explanation)
      : printExplanation(result.explanation, result.provenance?.sources);
  const { title, comparison, traces } = result;
  const explained =
    runs ?? traces.map((trace) => (trace ? { trace, analysis: analyse(trace) } : undefined));
  if (json) return printJson(comparisonAsJson(comparison, explained));
  printLine((title ? `${printable(title)}\n\n` : '') + formatComparison(comparison, explained));
}

export function printProvenance(provenance: Provenance): void {
  const { measuredAt, device, path } = provenance;
  const choices = describeChoices(provenance);
  const subject = choices ? `${path} (${choices})` : path;
  const driver = `${device.platform}, driver ${device.driver}${device.host ? `, on ${device.host}` : ''}`;
  printLine(
    `\n${printable(`Measured ${measuredAt} on ${device.name} (${driver}), from ${subject}.`)}`,
  );
}
