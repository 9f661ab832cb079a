import { hcl } from 'd3';
import { createContext } from 'react';
import type { Analysis } from '#core/analysis/model.ts';
import { StatusCode, TypeCode, type CommandRow, type Trace } from '#core/trace/model.ts';
import type { Theme } from '../styles/theme.ts';

/** Each kernel's own colour, the one with the most time first. All other commands are then grey. */
export type NameColors = ReadonlyMap<string, string>;

/** Null while commands are coloured by kind. */
export const NameColorsContext = createContext<NameColors | null>(null);

/** Neighbours in the list lie far apart on the wheel. Red is left to failures. */
const HUES = [165, 70, 265, 335, 125, 215, 45, 300, 95, 190];
/** Both are light enough for dark labels. */
const SHADES = [
  { chroma: 52, lightness: 65 },
  { chroma: 30, lightness: 84 },
];
const PALETTE = SHADES.flatMap(({ chroma, lightness }) =>
  HUES.map((hue) => hcl(hue, chroma, lightness).formatHex()),
);

/** The colours are dealt by the alphabet, so that two runs of one program agree on them. */
export function nameColorsOf({ names }: Trace, { statistics }: Analysis): NameColors {
  const kernels = statistics
    .filter(({ type }) => type === 'kernel')
    .slice(0, PALETTE.length)
    .map(({ name }) => names[name]);
  const alphabet = kernels.toSorted();
  return new Map(kernels.map((name) => [name, PALETTE[alphabet.indexOf(name)]]));
}

/** `fills` and `labels` are indexed by what `styleOf` gives. */
export interface Coloring {
  fills: string[];
  labels: string[];
  styleOf: (row: CommandRow) => number;
}

function byKind({ commands }: Trace, theme: Theme): Coloring {
  return {
    fills: theme.typeColors,
    labels: theme.typeLabelColors,
    styleOf: (row) => commands.type[row],
  };
}

function byName({ commands, names }: Trace, theme: Theme, colors: NameColors): Coloring {
  const styles = new Map([...colors.keys()].map((name, at) => [name, at + 1]));
  const fills = [theme.kinds.sync, ...colors.values()];
  return {
    fills,
    labels: fills.map(() => theme.typeLabelColors[TypeCode.kernel]),
    styleOf: (row) =>
      (commands.type[row] === TypeCode.kernel && styles.get(names[commands.name[row]])) || 0,
  };
}

export function coloringOf(trace: Trace, theme: Theme, colors: NameColors | null): Coloring {
  const { fills, labels, styleOf } = colors ? byName(trace, theme, colors) : byKind(trace, theme);
  const { status } = trace.commands;
  return {
    fills: [...fills, theme.danger],
    labels: [...labels, theme.surface],
    styleOf: (row) => (status[row] === StatusCode.failed ? fills.length : styleOf(row)),
  };
}
