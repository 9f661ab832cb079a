import type { Failure } from '#core/base/errors.ts';
import { printableLines } from './print.ts';

export const EXIT_STATUS = { failed: 1, usage: 2, slower: 3, interrupted: 130 };

function exitStatusOf({ kind }: Failure): number {
  if (kind === 'input') return EXIT_STATUS.usage;
  return kind === 'cancelled' ? EXIT_STATUS.interrupted : EXIT_STATUS.failed;
}

/** The message tells of the first diagnostic, and a build log of them all. */
function furtherPlaces({ diagnostics = [], detail }: Failure): string[] {
  if (detail) return [];
  return diagnostics
    .slice(1)
    .map(({ file, line, column, message }) => `${file}:${line}:${column}: ${message}`);
}

/** Explains the failure on stderr, and sets the exit status that goes with it. */
export function reportFailure(failure: Failure): void {
  const { message, detail, hint, remedy } = failure;
  const again = remedy && `Try: --options '${remedy.options.replaceAll("'", "'\\''")}'`;
  const lines = [`clscope: ${message}`, detail?.trimEnd(), hint, again, ...furtherPlaces(failure)];
  process.stderr.write(`${printableLines(lines.filter(Boolean).join('\n'))}\n`);
  process.exitCode = exitStatusOf(failure);
}
