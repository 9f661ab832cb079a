import { withRoom } from '../../trace/columns.ts';
import { type CommandRow, NONE, StatusCode, type Trace } from '../../trace/model.ts';
import type { AccessTable } from './accesses.ts';
import { BitTree } from './bit-tree.ts';

/** Rows and their entries in the AccessTable. `later` never decreases from one call to the next. */
export type ConflictVisitor = (
  earlier: CommandRow,
  earlierAccess: number,
  later: CommandRow,
  laterAccess: number,
) => void;

/**
 * A million reads of a buffer that was written in a million pieces are 10¹² true pairs. An allowance
 * that grows with the trace keeps time and memory linear, whatever its shape.
 */
const STEPS_AT_FIRST = 4_000_000;
const STEPS_PER_ACCESS = 32;
const STEPS_PER_RECORD = 8;

const [ROW, ACCESS, NEXT, RECORD_SIZE] = [0, 1, 2, 3];

/** For each run of pieces with one history: its last writer, and a list of the readers since. */
class History {
  steps = STEPS_AT_FIRST;
  private readonly runStarts: BitTree;
  private readonly runEnd: Uint32Array;
  private readonly writer: Int32Array;
  private readonly writerAccess: Uint32Array;
  private readonly firstReader: Int32Array;
  /** Linked records, whose tails the halves of a split run share. */
  private readers: Int32Array;
  private readersSize = 0;

  constructor(
    private readonly table: AccessTable,
    private readonly visit: ConflictVisitor,
    rowCount: number,
  ) {
    this.readers = new Int32Array(RECORD_SIZE * rowCount);
    const size = table.pieceCount + 1;
    this.runStarts = new BitTree(size);
    this.runEnd = new Uint32Array(size);
    this.runEnd[0] = size;
    this.writer = new Int32Array(size).fill(NONE);
    this.writerAccess = new Uint32Array(size);
    this.firstReader = new Int32Array(size).fill(NONE);
  }

  touch(row: CommandRow, access: number): void {
    const from = this.table.from[access];
    const to = this.table.to[access];
    this.steps += STEPS_PER_ACCESS;
    if (this.runEnd[from] === 0) this.split(from);
    if (this.runEnd[to] === 0) this.split(to);
    if (this.table.writes[access]) this.write(row, access, from, to);
    else this.read(row, access, from, to);
  }

  private split(piece: number): void {
    const run = this.runStarts.floor(piece);
    this.runStarts.add(piece);
    this.runEnd[piece] = this.runEnd[run];
    this.runEnd[run] = piece;
    this.writer[piece] = this.writer[run];
    this.writerAccess[piece] = this.writerAccess[run];
    this.firstReader[piece] = this.firstReader[run];
  }

  private visitWriter(run: number, row: CommandRow, access: number): void {
    const writer = this.writer[run];
    this.steps--;
    if (writer !== NONE && writer !== row) this.visit(writer, this.writerAccess[run], row, access);
  }

  private read(row: CommandRow, access: number, from: number, to: number): void {
    let record = NONE;
    for (let run = from; run < to; run = this.runEnd[run]) {
      this.visitWriter(run, row, access);
      if (record === NONE || this.readers[record + NEXT] !== this.firstReader[run]) {
        record = this.readersSize;
        this.readersSize += RECORD_SIZE;
        this.readers = withRoom(this.readers, this.readersSize);
        this.readers[record + ROW] = row;
        this.readers[record + ACCESS] = access;
        this.readers[record + NEXT] = this.firstReader[run];
        this.steps -= STEPS_PER_RECORD;
      }
      this.firstReader[run] = record;
    }
  }

  private write(row: CommandRow, access: number, from: number, to: number): void {
    const { readers } = this;
    let listDone = NONE;
    for (let run = from; run < to && this.steps > 0;) {
      this.visitWriter(run, row, access);
      const list = this.firstReader[run];
      for (let at = list; at !== NONE && at !== listDone; at = readers[at + NEXT]) {
        this.steps--;
        if (readers[at + ROW] !== row)
          this.visit(readers[at + ROW], readers[at + ACCESS], row, access);
      }
      listDone = list;
      const next = this.runEnd[run];
      if (run !== from) {
        this.runStarts.delete(run);
        this.runEnd[run] = 0;
      }
      run = next;
    }
    this.runEnd[from] = to;
    this.writer[from] = row;
    this.writerAccess[from] = access;
    this.firstReader[from] = NONE;
  }
}

/**
 * Pairs each access with the last write to its bytes, and each write with the reads since. Every other
 * conflicting pair is linked through these. Returns the number of rows that were covered.
 */
export function forEachConflict(
  { commands }: Trace,
  table: AccessTable,
  visit: ConflictVisitor,
  afterRow: (row: CommandRow) => void,
): number {
  const history = new History(table, visit, commands.count);
  let covered = 0;
  for (let row = 0; row < commands.count; row++) {
    if (commands.status[row] !== StatusCode.failed) {
      const traits = commands.traits[row];
      for (let at = table.starts[traits]; at < table.starts[traits + 1] && history.steps > 0; at++)
        history.touch(row, at);
    }
    if (history.steps > 0) covered = row + 1;
    afterRow(row);
  }
  return covered;
}

/** Comparing this many accesses with each other takes some milliseconds. */
const MOST_ACCESSES_PAIRED = 2000;

/** Every conflicting pair, nearest first. False, with nothing visited, if the trace is too long. */
export function forEveryPair(
  { commands }: Trace,
  { starts, from, to, writes }: AccessTable,
  visit: ConflictVisitor,
): boolean {
  const uses: { row: CommandRow; access: number }[] = [];
  for (let row = 0; row < commands.count; row++) {
    if (commands.status[row] === StatusCode.failed) continue;
    const traits = commands.traits[row];
    for (let access = starts[traits]; access < starts[traits + 1]; access++)
      if (uses.push({ row, access }) > MOST_ACCESSES_PAIRED) return false;
  }
  uses.forEach(({ row, access }, place) => {
    for (let before = place - 1; before >= 0; before--) {
      const { row: earlier, access: other } = uses[before];
      const shareBytes = from[other] < to[access] && from[access] < to[other];
      if (earlier !== row && shareBytes && (writes[other] || writes[access]))
        visit(earlier, other, row, access);
    }
  });
  return true;
}
