import { closest, distance } from 'fastest-levenshtein';

const MOST_LISTED = 16;

/** A hint for a name that is not among `known`: the likely one, or else the choices. */
export function suggest(name: string, known: Iterable<string>): string | undefined {
  const choices = [...new Set(known)];
  if (choices.length === 0) return undefined;
  const lowered = choices.map((choice) => choice.toLowerCase());
  const nearest = closest(name.toLowerCase(), lowered);
  if (name !== '' && distance(name.toLowerCase(), nearest) <= Math.round(name.length / 3)) {
    return `Did you mean "${choices[lowered.indexOf(nearest)]}"?`;
  }
  const more = choices.length > MOST_LISTED ? ', …' : '.';
  return `Choose from: ${choices.slice(0, MOST_LISTED).join(', ')}${more}`;
}
