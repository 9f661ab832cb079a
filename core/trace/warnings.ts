import { formatCount } from '../base/units.ts';
import type { Warning } from './model.ts';

/** Counts each kind of mending, so that a million bad stamps make one warning. */
export class WarningTally {
  private readonly tallies = new Map<string, { what: string; first: string; count: number }>();

  /** `what` says what was found and what was done; `where` names the case, such as "command 7". */
  note(code: string, what: string, where: () => string): void {
    const tally = this.tallies.get(code);
    if (tally) tally.count++;
    else this.tallies.set(code, { what, first: where(), count: 1 });
  }

  list(): Warning[] {
    return [...this.tallies].map(([code, { what, first, count }]) => ({
      code,
      message: `${what} (${first}${count > 1 ? ` and ${formatCount(count - 1)} more` : ''}).`,
    }));
  }
}

export function distinctWarnings(warnings: Warning[]): Warning[] {
  return [
    ...new Map(warnings.map((warning) => [`${warning.code} ${warning.message}`, warning])).values(),
  ];
}
