export type KeyPress = Pick<
  KeyboardEvent,
  'key' | 'code' | 'ctrlKey' | 'metaKey' | 'shiftKey' | 'altKey'
> & { altGraphKey: boolean };

function partsOf(binding: string): string[] {
  return binding.split(/\+(?=.)/);
}

export function usesMod(binding: string): boolean {
  return partsOf(binding).includes('Mod');
}

export function matches(binding: string, press: KeyPress, isMac: boolean): boolean {
  const parts = partsOf(binding);
  const key = parts[parts.length - 1].replace(/^Space$/, ' ').toLowerCase();
  // On a layout without Latin letters, a letter is known by its place.
  const isForeignLetter = /^[^\p{ASCII}]$/u.test(press.key) && press.code.startsWith('Key');
  const pressed = (isForeignLetter ? press.code.slice(3) : press.key).toLowerCase();
  if (pressed !== key) return false;

  // Whether `?` or `[` needs Shift or AltGr depends on the layout.
  const isSign = /^[^a-z ]$/.test(key);
  if (isSign && press.altGraphKey) return parts.length === 1;
  const [mod, other] = isMac ? [press.metaKey, press.ctrlKey] : [press.ctrlKey, press.metaKey];
  return (
    !other &&
    mod === parts.includes('Mod') &&
    press.altKey === parts.includes('Alt') &&
    (press.shiftKey === parts.includes('Shift') || (isSign && press.shiftKey))
  );
}

const NAMES: Partial<Record<string, string>> = {
  ArrowLeft: '←',
  ArrowRight: '→',
  ArrowUp: '↑',
  ArrowDown: '↓',
  Escape: 'Esc',
};

export function describeKey(binding: string, isMac: boolean): string {
  return partsOf(binding)
    .map((part) => (part === 'Mod' ? (isMac ? '⌘' : 'Ctrl') : (NAMES[part] ?? part)))
    .join('+');
}
