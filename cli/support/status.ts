import { printable, printableLines } from './print.ts';

/**
 * The line at the foot of a terminal that says what clscope is doing. Empty text clears it.
 * The cursor waits at its start, so that a question of ssh's takes its place.
 */
export function showStatus(text: string): void {
  if (process.stderr.isTTY)
    process.stderr.write(
      `\r\x1b[K${printable(text).slice(0, (process.stderr.columns || 80) - 1)}\r`,
    );
}

/** A line on stderr, in the status line's place. */
export function note(text: string): void {
  showStatus('');
  process.stderr.write(`${printableLines(text)}\n`);
}

export function say(text: string): void {
  note(`clscope: ${printable(text)}`);
}
