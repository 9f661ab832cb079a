import stringWidth from 'string-width';
import { printable, type TableColumn } from '../support/print.ts';

export function reportWidth(): number {
  return Math.max(60, Math.min(process.stdout.columns || 100, 120));
}

/** Breaks a paragraph into lines that begin with `lead`, and after the first with as many spaces. */
export function wrap(text: string, lead = ''): string {
  const room = reportWidth() - lead.length;
  const lines: string[] = [];
  for (const word of printable(text).split(' ')) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && stringWidth(longer) <= room) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lead + lines.join(`\n${' '.repeat(lead.length)}`);
}

export function figureColumns(...titles: string[]): TableColumn[] {
  return titles.map((title) => ({ title, align: 'right' }));
}
