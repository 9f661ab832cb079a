import { useEffect } from 'react';
import { useHost } from '../host.ts';

const axis = { section: 'Time axis', menu: 'View' } as const;
const timeline = { section: 'Timeline' };
const search = { section: 'Search' };

/** Registered from the start, so that the menu and the key list are whole before any view loads. */
export const TIMELINE_KEYS = {
  'time.zoom-in': { ...axis, title: 'Zoom in', keys: ['W'], gestures: ['Ctrl+wheel', 'Pinch'] },
  'time.zoom-out': { ...axis, title: 'Zoom out', keys: ['S'] },
  'time.earlier': {
    ...axis,
    title: 'Pan to earlier',
    keys: ['A'],
    gestures: ['Shift+drag', 'Wheel sideways'],
  },
  'time.later': { ...axis, title: 'Pan to later', keys: ['D'] },
  'time.show-all': { ...axis, title: 'Show all', keys: ['0'] },
  'time.fit': { ...axis, title: 'Fit the selection', keys: ['F'], gestures: ['Double-click'] },
  'timeline.range': { ...timeline, title: 'Select a range, with its totals', gestures: ['Drag'] },
  'timeline.select-visible': { ...timeline, title: 'Select the range in sight', keys: ['R'] },
  'timeline.previous': { ...timeline, title: 'Previous command', keys: [','] },
  'timeline.next': { ...timeline, title: 'Next command', keys: ['.'] },
  'timeline.track-above': { ...timeline, title: 'To the track above', keys: ['K'] },
  'timeline.track-below': { ...timeline, title: 'To the track below', keys: ['J'] },
  'timeline.dependency': { ...timeline, title: 'To the command that it waited for', keys: ['['] },
  'timeline.dependent': { ...timeline, title: 'To a command that waited for it', keys: [']'] },
  'timeline.deselect': { ...timeline, title: 'Clear the selection', keys: ['Escape'] },
  'timeline.fold': {
    ...timeline,
    menu: 'View',
    title: 'Fold or unfold all processes',
    keys: ['P'],
  },
  'timeline.stages': {
    ...timeline,
    menu: 'View',
    title: 'Show each command’s stages',
    keys: ['Q'],
  },
  'timeline.critical-path': {
    ...timeline,
    menu: 'View',
    title: 'Show the critical path',
    keys: ['C'],
  },
  'timeline.color-by-name': {
    ...timeline,
    menu: 'View',
    title: 'Colour kernels by name',
    keys: ['N'],
  },
  'search.focus': { ...search, menu: 'View', title: 'Search the timeline', keys: ['Mod+F', '/'] },
  'search.next': { ...search, title: 'Next match', keys: ['Enter'] },
  'search.previous': { ...search, title: 'Previous match', keys: ['Shift+Enter'] },
} as const;

export type KeyActions = Partial<Record<keyof typeof TIMELINE_KEYS, () => unknown>>;

/** Gives keys their effect while the component is mounted. The object should keep its identity. */
export function useKeyActions(actions: KeyActions | null): void {
  const { commands } = useHost();
  useEffect(() => (actions ? commands.offer(actions) : undefined), [commands, actions]);
}
