import type { Failure } from '#core/errors.ts';
import { printableLines } from './print.ts';

export const EXIT_STATUS = { failed: 1, usage: 2, slower: 3, interrupted: 130 };

function exitStatusOf({ kind }: Failure): number {
  if (kind === 'input') return EXIT_STATUS.usage;
  return kind === 'cancelled' ? EXIT_STATUS.interrupted : EXIT_STATUS.failed;
}

/** Explains the failure on stderr, and sets the exit status that goes with it. */
export function reportFailure(failure: Failure): void {
  const places = (failure.diagnostics ?? [])
    .map(
      ({ file, line, column, severity, message }) =>
        `${file}:${line}:${column}: ${severity}: ${message}`,
    )
    .filter((place) => !failure.message.includes(place) && !failure.detail?.includes(place));
  const lines = [`clscope: ${failure.message}`, failure.detail?.trimEnd(), ...places, failure.hint];
  process.stderr.write(`${printableLines(lines.filter(Boolean).join('\n'))}\n`);
  process.exitCode = exitStatusOf(failure);
}
