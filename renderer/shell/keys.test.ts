import { expect, test } from 'vitest';
import { describeKey, matches, type KeyPress } from './keys.ts';

function press(key: string, held: Partial<KeyPress> = {}): KeyPress {
  const none = { ctrlKey: false, metaKey: false, shiftKey: false, altKey: false };
  return { key, code: '', altGraphKey: false, ...none, ...held };
}

test.each([
  ['Mod+S', press('s', { ctrlKey: true }), true],
  ['Mod+S', press('s'), false],
  ['S', press('s', { ctrlKey: true }), false],
  ['Mod+S', press('S', { ctrlKey: true, shiftKey: true }), false],
  ['W', press('W'), true],
  ['Enter', press('Enter', { shiftKey: true }), false],
  ['Shift+Enter', press('Enter', { shiftKey: true }), true],
  ['?', press('?', { shiftKey: true }), true],
  ['+', press('+', { shiftKey: true }), true],
  ['[', press('[', { ctrlKey: true, altKey: true, altGraphKey: true }), true],
  ['Mod+O', press('щ', { ctrlKey: true, code: 'KeyO' }), true],
  ['W', press('z', { code: 'KeyW' }), false],
])('%s against %j', (binding, pressed, expected) => {
  expect(matches(binding, pressed, false)).toBe(expected);
});

test('Mod is Command on macOS', () => {
  expect(matches('Mod+S', press('s', { metaKey: true }), true)).toBe(true);
  expect(matches('Mod+S', press('s', { ctrlKey: true }), true)).toBe(false);
  expect(describeKey('Mod+Enter', true)).toBe('⌘+Enter');
});
