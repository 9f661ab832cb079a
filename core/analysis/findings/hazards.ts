import { countOf } from '../../base/units.ts';
import type { Trace } from '../../trace/model.ts';
import { commandLabel } from '../commands.ts';
import type { Finding, Hazard } from '../model.ts';
import { type Finder, MAX_EXAMPLES } from './evidence.ts';

const MAX_FINDINGS = 5;

const VERBS: Record<Hazard['kind'], [string, string]> = {
  'read-after-write': ['writes', 'reads'],
  'write-after-read': ['reads', 'writes'],
  'write-after-write': ['writes', 'also writes'],
};

export function bufferName({ buffers }: Trace, id: number): string {
  return buffers.find((buffer) => buffer.id === id)?.name ?? `buffer ${id}`;
}

export function describeHazard(trace: Trace, { rows, buffer, kind }: Hazard): string {
  const [first, second] = rows.map((row) => commandLabel(trace, row));
  const [firstVerb, secondVerb] = VERBS[kind];
  return `${first} ${firstVerb} ${bufferName(trace, buffer)} and ${second} ${secondVerb} it, with nothing ordering them.`;
}

function findingOf(trace: Trace, alike: Hazard[]): Finding {
  const [hazard] = alike;
  const [first, second] = hazard.rows.map((row) => commandLabel(trace, row));
  const others =
    alike.length > 1 ? ` The same holds for ${countOf(alike.length - 1, 'more pair')}.` : '';
  const doubt = hazard.possible
    ? ' The trace cannot confirm it: a kernel argument that is not const may be left unwritten, and the host may have waited unseen.'
    : '';
  return {
    code: hazard.possible ? 'possible-hazard' : 'hazard',
    severity: hazard.possible ? 'advice' : 'problem',
    title: `${hazard.possible ? 'Possible hazard' : 'Hazard'} on ${bufferName(trace, hazard.buffer)}: ${hazard.kind.replaceAll('-', ' ')}`,
    evidence: describeHazard(trace, hazard) + others + doubt,
    nextStep:
      `Put the event of ${first} in the wait list of ${second}, or put both on one in-order queue.` +
      (hazard.possible ? ' If a kernel only reads the buffer, declare that argument const.' : ''),
    rows: [...new Set(alike.slice(0, MAX_EXAMPLES / 2).flatMap(({ rows }) => rows))],
  };
}

/** A loop makes the same mistake many times, so pairs with the same names are one finding. */
export const findHazards: Finder = ({ trace, figures }) => {
  const groups = new Map<string, Hazard[]>();
  for (const hazard of figures.hazards) {
    const names = hazard.rows.map((row) => trace.commands.name[row]);
    const key = [...names, hazard.buffer, hazard.kind, hazard.possible].join();
    const alike = groups.get(key) ?? [];
    alike.push(hazard);
    groups.set(key, alike);
  }
  const ranked = [...groups.values()].sort((a, b) => Number(a[0].possible) - Number(b[0].possible));
  const shown = ranked.slice(0, MAX_FINDINGS);
  const findings = shown.map((alike) => findingOf(trace, alike));
  const leftOut = figures.hazardCount - shown.flat().length;
  if (leftOut > 0)
    findings[findings.length - 1].evidence +=
      ` The trace holds ${countOf(leftOut, 'further hazard')}.`;
  return findings;
};
