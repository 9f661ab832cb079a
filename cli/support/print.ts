import stringWidth from 'string-width';

function escapeControl(character: string): string {
  return `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`;
}

/** Names come from files and programs, and a control character in one could drive the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, escapeControl);
}

/** As `printable`, but keeping line breaks and tabs. */
export function printableLines(text: string): string {
  return text.replace(/(?![\n\t])\p{Cc}/gu, escapeControl);
}

let printed: NodeJS.WriteStream = process.stdout;

/** For a command whose output file is stdout. */
export function printToStderr(): void {
  printed = process.stderr;
}

export function isStdoutTaken(): boolean {
  return printed !== process.stdout;
}

export function printLine(text = ''): void {
  printed.write(`${printableLines(text)}\n`);
}

let jsonPrinted = false;

/** Prints only the first value that it is given, since stdout holds one. NaN and the infinities become null. */
export function printJson(value: unknown): void {
  if (!jsonPrinted) printed.write(`${JSON.stringify(value)}\n`);
  jsonPrinted = true;
}

export interface TableColumn {
  title: string;
  /** Figures go on the right. */
  align?: 'left' | 'right';
}

export function formatTable(columns: TableColumn[], rows: string[][]): string {
  const cells = [columns.map(({ title }) => title), ...rows.map((row) => row.map(printable))];
  const widths = columns.map((_, column) =>
    cells.reduce((width, row) => Math.max(width, stringWidth(row[column] ?? '')), 0),
  );
  const formatRow = (row: string[]): string =>
    row
      .map((cell, column) => {
        const padding = ' '.repeat(widths[column] - stringWidth(cell));
        return columns[column].align === 'right' ? padding + cell : cell + padding;
      })
      .join('  ')
      .trimEnd();
  return [cells[0], widths.map((width) => '─'.repeat(width)), ...cells.slice(1)]
    .map(formatRow)
    .join('\n');
}

export function printTable(columns: TableColumn[], rows: string[][]): void {
  printLine(formatTable(columns, rows));
}
