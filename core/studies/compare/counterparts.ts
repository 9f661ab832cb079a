import { type CommandRow, type CommandType, type Trace, TypeCode } from '../../trace/model.ts';

/** What no ordering changes about a command: its range and the bytes that it touches. */
function workOf({ traits }: Trace, entry: number): string {
  const { range, reads, writes } = traits[entry];
  return JSON.stringify([range, reads, writes]);
}

/** Visits the rows with this name and type, and this work if one is given, until told to stop. */
function findAlike(
  trace: Trace,
  likeness: { name: string; type: number; work?: string },
  stop: (row: CommandRow) => boolean,
): CommandRow | null {
  const { count, name, type, traits } = trace.commands;
  const nameIndex = trace.names.indexOf(likeness.name);
  const [UNTRIED, SAME, OTHER] = [0, 1, 2];
  const tried = new Uint8Array(trace.traits.length).fill(likeness.work ? UNTRIED : SAME);
  for (let row = 0; row < count; row++) {
    if (name[row] !== nameIndex || type[row] !== likeness.type) continue;
    tried[traits[row]] ||= workOf(trace, traits[row]) === likeness.work ? SAME : OTHER;
    if (tried[traits[row]] === SAME && stop(row)) return row;
  }
  return null;
}

export function rowsNamed(trace: Trace, name: string, type: CommandType): CommandRow[] {
  const rows: CommandRow[] = [];
  findAlike(trace, { name, type: TypeCode[type] }, (row) => {
    rows.push(row);
    return false;
  });
  return rows;
}

/**
 * The same step in another run: the n-th command with this name and work, however the ordering
 * shuffled them. Where an edit has changed the work, the n-th with this name.
 */
export function counterpartOf(from: Trace, row: CommandRow, to: Trace): CommandRow | null {
  if (from === to) return row;
  const { name, type, traits } = from.commands;
  for (const work of [workOf(from, traits[row]), undefined]) {
    const likeness = { name: from.names[name[row]], type: type[row], work };
    let place = 0;
    findAlike(from, likeness, (other) => (place++, other === row));
    const counterpart = findAlike(to, likeness, () => --place === 0);
    if (counterpart !== null) return counterpart;
  }
  return null;
}
