import { groups } from 'd3';
import { countOf } from '../../base/units.ts';
import { COMMAND_TYPES, type CommandRow, type CommandType, type Trace } from '../../trace/model.ts';
import { commandLabel } from '../commands.ts';
import type { Doubt, Finding, Hazard } from '../model.ts';
import { type Finder, MAX_EXAMPLES, type TraceEvidence } from './evidence.ts';

const MAX_FINDINGS = 5;

const VERBS: Record<Hazard['kind'], [string, string]> = {
  'read-after-write': ['writes', 'reads'],
  'write-after-read': ['reads', 'writes'],
  'write-after-write': ['writes', 'also writes'],
  'read-while-mapped': ['maps', 'uses'],
  'write-while-mapped': ['maps', 'writes'],
};

const NOUNS: Partial<Record<CommandType, string>> = { write: 'upload', read: 'download' };

const DOUBTS: Record<Doubt, string> = {
  signature: 'A kernel’s argument allows the write, and the trace cannot tell whether it is made.',
  qualifiers:
    'The driver did not tell the arguments’ qualifiers, so each counts as written even if it is const.',
  range: 'The trace cannot tell whether they touch the same bytes.',
  waits: 'A wait that orders them may be missing from the trace.',
};

export function bufferName({ buffers }: Trace, id: number): string {
  return buffers.find((buffer) => buffer.id === id)?.name ?? `buffer ${id}`;
}

/** A transfer is named after its buffer, and "x #3 writes x" would tell nothing. */
function actorLabel(trace: Trace, row: CommandRow): string {
  const { commands, names, buffers } = trace;
  const name = names[commands.name[row]];
  const type = COMMAND_TYPES[commands.type[row]];
  if (type === 'kernel' || !buffers.some((buffer) => buffer.name === name))
    return commandLabel(trace, row);
  return `${NOUNS[type] ?? type} #${commands.id[row]}`;
}

function isMappedUse({ kind }: Hazard): boolean {
  return kind.endsWith('mapped');
}

export function describeHazard(trace: Trace, hazard: Hazard): string {
  const { rows, buffer, kind, doubt } = hazard;
  const [first, second] = rows.map((row) => actorLabel(trace, row));
  const isGuess = doubt === 'signature' || doubt === 'qualifiers';
  const [firstVerb, secondVerb] = VERBS[kind].map((verb) =>
    isGuess && verb !== 'maps' ? `may ${verb.slice(0, -1)}` : verb,
  );
  const [what, it] = trace.buffers.find(({ id }) => id === buffer)?.host
    ? ['host memory', 'the same memory']
    : [bufferName(trace, buffer), 'it'];
  return isMappedUse(hazard)
    ? `${first} maps ${what}${kind === 'read-while-mapped' ? ' for writing' : ''} and ${second} ${secondVerb} it before it is unmapped, which OpenCL leaves undefined.`
    : `${first} ${firstVerb} ${what} and ${second} ${secondVerb} ${it}, with nothing ordering them.`;
}

function remedyFor(trace: Trace, hazard: Hazard): string {
  const [first, second] = hazard.rows.map((row) => actorLabel(trace, row));
  const remedy = isMappedUse(hazard)
    ? `unmap the buffer before ${second}, and map it again afterwards.`
    : `put the event of ${first} in the wait list of ${second}, or put both on one in-order queue.`;
  if (hazard.doubt === 'signature')
    return `If a kernel only reads the buffer, declare that argument const. Otherwise ${remedy}`;
  if (hazard.doubt === 'qualifiers')
    return `If the kernels only read what they share, nothing is wrong. Otherwise ${remedy}`;
  return remedy[0].toUpperCase() + remedy.slice(1);
}

/** `alike` are the hazards of one buffer, least doubtful first, or all that rest on unread qualifiers. */
function findingOf(trace: Trace, alike: Hazard[]): Finding {
  const [hazard] = alike;
  const { possible, doubt, kind } = hazard;
  const bufferCount = new Set(alike.map(({ buffer }) => buffer)).size;
  const where = bufferCount > 1 ? countOf(bufferCount, 'buffer') : bufferName(trace, hazard.buffer);
  const what = doubt === 'qualifiers' ? 'qualifiers could not be read' : kind.replaceAll('-', ' ');
  const more = alike.length - 1;
  return {
    code: possible ? 'possible-hazard' : 'hazard',
    severity: doubt === 'qualifiers' ? 'note' : possible ? 'advice' : 'problem',
    title: `${possible ? 'Possible hazard' : 'Hazard'} on ${where}: ${what}`,
    evidence: [
      describeHazard(trace, hazard),
      doubt && DOUBTS[doubt],
      more > 0 &&
        `${countOf(more, 'more pair')} ${alike.some((one) => one.possible) ? 'may conflict' : more > 1 ? 'conflict' : 'conflicts'} there.`,
    ]
      .filter(Boolean)
      .join(' '),
    nextStep: remedyFor(trace, hazard),
    rows: [...new Set(alike.slice(0, MAX_EXAMPLES / 2).flatMap(({ rows }) => rows))],
  };
}

/** A loop makes the same mistake many times, so a buffer gets one finding. */
function find({ trace, figures }: TraceEvidence): Finding[] {
  const rank = ({ possible, doubt }: Hazard): number =>
    Number(possible) + Number(doubt === 'qualifiers');
  const shown = groups(
    figures.hazards.toSorted((a, b) => rank(a) - rank(b)),
    ({ buffer, doubt }) => (doubt === 'qualifiers' ? doubt : buffer),
  )
    .slice(0, MAX_FINDINGS)
    .map(([, alike]) => alike);
  const findings = shown.map((alike) => findingOf(trace, alike));
  const leftOut = figures.hazardCount - shown.flat().length;
  if (leftOut > 0)
    findings[findings.length - 1].evidence +=
      ` The trace holds ${countOf(leftOut, 'further pair')}.`;
  return findings;
}

/** The check weighs what the trace lacks for each pair, and warns of what it could not cover. */
export const hazards: Finder<TraceEvidence> = { subject: 'hazards', needs: [], find };
