import { useSyncExternalStore } from 'react';
import { COMMAND_TYPES } from '#core/trace/model.ts';
import { COMMAND_KINDS, KIND_OF_TYPE, type CommandKind } from './kinds.ts';

const COLOR_TOKENS = {
  surface: '--surface',
  chrome: '--chrome',
  hover: '--hover',
  stripe: '--stripe',
  border: '--border',
  borderStrong: '--border-strong',
  grid: '--grid',
  text: '--text',
  textMuted: '--text-muted',
  textFaint: '--text-faint',
  accent: '--accent',
  accentSoft: '--accent-soft',
  onAccent: '--on-accent',
  danger: '--danger',
  warning: '--warning',
  success: '--success',
} as const;

/** The tokens as plain colours, for canvases and exported pictures. */
export interface Theme extends Record<keyof typeof COLOR_TOKENS, string> {
  dark: boolean;
  kinds: Record<CommandKind, string>;
  /** Indexed by a command's type code: its fill, and text that reads well on that fill. */
  typeColors: string[];
  typeLabelColors: string[];
  /** Values for `context.font`. */
  font: string;
  monoFont: string;
}

const darkScheme = matchMedia('(prefers-color-scheme: dark)');
let cached: Theme | undefined;

function readTheme(dark: boolean): Theme {
  const style = getComputedStyle(document.documentElement);
  const token = (name: string) => style.getPropertyValue(name).trim();
  const colors = Object.fromEntries(
    Object.entries(COLOR_TOKENS).map(([key, name]) => [key, token(name)]),
  ) as Record<keyof typeof COLOR_TOKENS, string>;
  const kinds = Object.fromEntries(
    COMMAND_KINDS.map((kind) => [kind, token(`--kind-${kind}`)]),
  ) as Theme['kinds'];
  const kindOfCode = COMMAND_TYPES.map((type) => KIND_OF_TYPE[type]);
  return {
    ...colors,
    dark,
    kinds,
    typeColors: kindOfCode.map((kind) => kinds[kind]),
    typeLabelColors: kindOfCode.map((kind) => (kind === 'upload' ? '#ffffff' : '#0b1016')),
    font: `${token('--text-small')} ${token('--font')}`,
    monoFont: `${token('--text-small')} ${token('--font-mono')}`,
  };
}

// Reading `matches` just after a change makes Chromium drop the event, so it is read only once.
function currentTheme(): Theme {
  return (cached ??= readTheme(darkScheme.matches));
}

darkScheme.addEventListener('change', ({ matches }) => (cached = readTheme(matches)));

function subscribe(onChange: () => void): () => void {
  darkScheme.addEventListener('change', onChange);
  return () => darkScheme.removeEventListener('change', onChange);
}

/** The same object until the system changes between light and dark. */
export function useTheme(): Theme {
  return useSyncExternalStore(subscribe, currentTheme);
}
