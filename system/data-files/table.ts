/** Numbers as text: CSV, TSV, or parted by spaces. They fill a memory row by row. */
import { CsvError, parse } from 'csv-parse/sync';
import { decodeText } from '#core/base/decode.ts';
import { inputError, type ClscopeError } from '#core/base/errors.ts';
import { countOf, formatBytes } from '#core/base/units.ts';
import { isFloatingPoint } from '#core/workload/program/layout.ts';
import type { TypeLayout } from '#core/workload/program/model.ts';
import { RAW_HINT, readWhole, type ByteSource, type DataFile } from './data-file.ts';
import { countFromNumbers, numberPieces } from './numbers.ts';
import { arranged } from './records.ts';

const LARGEST_BYTES = 128 * 1024 ** 2;
/** Fortran writes its exponent with a D, and C ends a float in f. */
const DECIMAL = /^([+-]?(?:\d+[.,]?\d*|[.,]\d+))(?:[ed]([+-]?\d+))?f?$/i;
const NOT_DECIMAL = /^(?:[+-]?(?:nan|inf|infinity)|0x[\da-f]+)$/i;
/** A spreadsheet's #N/A and #DIV/0! are no comments. */
const COMMENT = /^[ \t]*(?:#(?!N\/A|[A-Z/0]+[!?])|%|\/\/).*/gm;
/** What stands for a value or for a missing one, and so cannot be a column's name. */
const VALUE_LIKE =
  /^(?:[^\p{L}\p{N}]*\p{N}[^\p{L}]*\p{L}?[^\p{L}]*|n\/?a|null|none|true|false|[-?]|#.*)$/iu;
const MAY_BE_THOUSANDS = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;

const isNumber = (cell: string): boolean => DECIMAL.test(cell) || NOT_DECIMAL.test(cell);

/** Whether at least half of the words are numbers. */
export function looksLikeTable(text: string): boolean {
  const words = text.replace(COMMENT, '').match(/[^\s,;"[\]()]+/g) ?? [];
  return words.length > 0 && 2 * words.filter(isNumber).length >= words.length;
}

/** From the rows of numbers, as a title may hold any character. */
function delimiterOf(text: string): string {
  const head = text.slice(0, 2 ** 18);
  const rows = head.match(/^[ \t"',;]*[+-]?(?:\.?\d|nan|inf).*/gim) ?? [head];
  const has = (pattern: RegExp): boolean => rows.some((row) => pattern.test(row));
  if (has(/;/)) return ';';
  if (has(/[^\s,] *\t+ *\S/)) return '\t';
  // In "1,5 2,5" the commas are decimal.
  return has(/,/) && !has(/\d +[+-]?\d+,\d/) ? ',' : ' ';
}

class Table {
  readonly values: (number | bigint)[] = [];
  /** For each row: the index of its first number, and its line. */
  private readonly starts: number[] = [];
  private readonly lines: number[] = [];
  headings: string[] = [];
  private isRagged = false;
  /** For the point and the comma: its first use, and whether any use is surely decimal. */
  private readonly marks = new Map<string, { cell: string; line: number; isSure: boolean }>();
  hasFractions = false;

  constructor(
    private readonly name: string,
    private readonly delimiter: string,
  ) {}

  get columns(): number {
    return this.starts.at(1) ?? this.values.length;
  }

  get shape(): number[] {
    const rows = this.starts.length;
    return this.isRagged || rows === 1 || this.columns === 1
      ? [this.values.length]
      : [rows, this.columns];
  }

  lineOf(index: number): number {
    return this.lines[this.starts.findLastIndex((start) => start <= index)];
  }

  addRow(record: string[], line: number): void {
    const cells = record.map((cell) => cell.trim().replace('−', '-'));
    const row =
      this.delimiter === ' '
        ? cells.filter(Boolean)
        : cells.slice(0, cells.findLastIndex(Boolean) + 1);
    if (row.length === 0) return;
    const isFirst = this.starts.length === 0;
    if (isFirst && !row.some((cell) => isNumber(cell) || VALUE_LIKE.test(cell)))
      return void (this.headings = row);
    if (isFirst) this.checkHeadings(row, line);
    if (isFirst && this.delimiter !== ' ' && cells.length > row.length && this.headings[row.length])
      throw this.fault(line, `the cell under "${this.headings[row.length]}" is empty.`);
    if (this.starts.length === 1 && this.headings.length === 0) this.checkFirstRow(row);
    const expected = isFirst ? row.length : this.columns;
    this.starts.push(this.values.length);
    this.lines.push(line);
    for (const cell of row) this.values.push(this.numberIn(cell, line));
    if (row.length === expected) return;
    this.isRagged = true;
    // Numbers between spaces may run on from line to line. In a table, one would be missing.
    if (this.delimiter !== ' ')
      throw this.fault(
        line,
        `it has ${countOf(row.length, 'number')}, and line ${this.lines[0]} has ${expected}.`,
        this.delimiter === ',' ? 'If its commas are decimal commas, write points.' : undefined,
      );
  }

  /** After the last row. */
  checkMarks(): void {
    const [point, comma] = [this.marks.get('.'), this.marks.get(',')];
    const hint = 'Write decimal points, and no separators of thousands.';
    if (point && comma)
      throw this.fault(
        comma.line,
        `"${comma.cell}" has a comma, and "${point.cell}" a point.`,
        hint,
      );
    // Semicolons are the habit of places that write a thousand as 1.000.
    const doubtful = comma ?? (this.delimiter === ';' ? point : undefined);
    if (doubtful && !doubtful.isSure)
      throw this.fault(
        doubtful.line,
        `"${doubtful.cell}" may be a fraction or a number of thousands.`,
        'Part the columns with commas. ' + hint,
      );
  }

  private checkHeadings(row: string[], line: number): void {
    if (this.headings.at(0) === '' && this.headings.length === row.length)
      throw this.fault(
        line,
        'the first column has no heading, so it seems to number the rows.',
        'Leave it out, in pandas with index=False, or give it a heading.',
      );
    if (
      this.delimiter === ',' &&
      this.headings.length === 1 &&
      row.length === 2 &&
      row.every((cell) => /^-?\d+$/.test(cell))
    )
      throw this.fault(
        line,
        `under the one heading "${this.headings[0]}", "${row.join()}" may be one number or two.`,
        'Write decimal points, or a heading for each column.',
      );
  }

  /** Unless told not to, pandas heads unnamed columns with their numbers. */
  private checkFirstRow(second: string[]): void {
    const countsUp = this.values.length > 1 && this.values.every((value, at) => value === at);
    if (countsUp && !this.hasFractions && second.every((cell) => cell.includes('.')))
      throw this.fault(
        this.lines[0],
        'it counts from 0, and may be headings or numbers.',
        'If headings, leave them out, in pandas with header=False. If numbers, write 0.0.',
      );
  }

  private numberIn(cell: string, line: number): number | bigint {
    if (/^(?:[+-]?\d+|0x[\da-f]+)$/i.test(cell)) {
      const number = Number(cell);
      return Number.isSafeInteger(number) ? number : BigInt(cell);
    }
    if (NOT_DECIMAL.test(cell)) return Number(cell.replace(/inf(inity)?/i, 'Infinity'));
    const [, digits = '', exponent = '0'] = DECIMAL.exec(cell) ?? [];
    if (digits === '')
      throw this.fault(
        line,
        cell === '' ? 'a cell is empty.' : `"${cell.slice(0, 40)}" is not a number.`,
        `Below its headings, a table may hold only numbers. ${RAW_HINT}`,
      );
    const mark = /[.,]/.exec(digits)?.[0];
    const use = mark === undefined ? undefined : this.marks.get(mark);
    if (use) use.isSure ||= !MAY_BE_THOUSANDS.test(cell);
    else if (mark) this.marks.set(mark, { cell, line, isSure: !MAY_BE_THOUSANDS.test(cell) });
    this.hasFractions = true;
    const number = Number(`${digits.replace(',', '.')}e${exponent}`);
    if (!Number.isFinite(number)) throw this.fault(line, `${cell} is too large for any type.`);
    return number;
  }

  fault(line: number, what: string, hint?: string): ClscopeError {
    return inputError(`${this.name}, line ${line}: ${what}`, hint);
  }
}

export function tableFile(source: ByteSource): DataFile {
  const { name } = source;
  if (source.length > LARGEST_BYTES)
    throw inputError(
      `${name} is larger than ${formatBytes(LARGEST_BYTES)}, the limit for numbers as text.`,
      'Save them as .npy.',
    );
  // DOS ends a file with Ctrl+Z.
  // eslint-disable-next-line no-control-regex
  const text = decodeText(readWhole(source)).replace(COMMENT, '').replace(/\x1a$/, '');
  const delimiter = delimiterOf(text);
  const table = new Table(name, delimiter);
  // A blank line is skipped, so this is how a table of one column shows a missing value.
  const missing = text.search(/^""$/m);
  if (missing >= 0)
    throw table.fault(text.slice(0, missing).split('\n').length, 'a cell is empty.');
  try {
    parse(text, {
      delimiter: delimiter === ' ' ? [' ', '\t'] : delimiter,
      record_delimiter: '\n',
      relax_column_count: true,
      relax_quotes: true,
      ltrim: delimiter === ',' || delimiter === ';',
      on_record: (record, { lines }) => void table.addRow(record, lines),
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw inputError(`${name} cannot be read as a table. ${error.message}.`);
  }
  table.checkMarks();
  const { values, shape, hasFractions: areFractions, columns, headings } = table;
  const isPairs = delimiter === ',' && columns === 2 && !areFractions && headings.length !== 2;
  const doubtful = isPairs && !/,[ \t"+-]/.test(text) ? /\d+,\d+/.exec(text)?.[0] : undefined;

  /** The columns in the order in which the type takes them. */
  function columnsFor(layout: TypeLayout): number[] {
    if (
      doubtful &&
      layout.kind === 'vector' &&
      layout.lanes === 1 &&
      isFloatingPoint(layout.scalar)
    )
      throw table.fault(
        table.lineOf(0),
        `"${doubtful}" may be two numbers, or one with a decimal comma.`,
        'Put a space after the comma for two, or write a decimal point for one.',
      );
    const named = headings.map((heading, column) => ({ path: [heading], column }));
    const fields = layout.kind === 'struct' ? layout.fields.map((field) => field.name) : [];
    if (named.length !== columns || !fields.some((field) => headings.includes(field)))
      return Array.from({ length: columns }, (_, column) => column);
    const order = arranged(named, layout);
    if (order) return order.map(({ column }) => column);
    throw inputError(
      `The columns of ${name} (${headings.join(', ')}) do not match the fields of ${layout.name} (${fields.join(', ')}).`,
    );
  }

  return {
    shape,
    countOf: (element) =>
      countFromNumbers(
        name,
        (values.length * columnsFor(element).length) / (columns || 1),
        element,
      ),
    pieces(elements) {
      const order = columnsFor(elements.layout);
      const stored = (index: number): number =>
        Math.floor(index / order.length) * columns + order[index % order.length];
      const at = (index: number): number | bigint => values[stored(index)];
      const placeOf = (index: number): string => `on line ${table.lineOf(stored(index))}`;
      return numberPieces({ name, areFractions, at, placeOf }, elements);
    },
  };
}
