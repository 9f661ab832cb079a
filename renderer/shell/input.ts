/** Ties the commands to the keyboard and the native menu. */
import type { MenuItem } from '#core/protocol/app/menu.ts';
import { app } from '../model/app.ts';
import { matches, usesMod } from './keys.ts';

const TAKES_TEXT = 'input:not([type=checkbox], [type=radio]), textarea, select, [contenteditable]';
const TAKES_ENTER = 'button, a, summary, input';
const MODAL = '[role=dialog], [role=menu]';
const MENU_DELAY_MS = 100;

function isLeftToControl(binding: string, target: Element): boolean {
  if (usesMod(binding) || /^F\d+$/.test(binding)) return false;
  if (target.closest(TAKES_TEXT)) return true;
  return /^(Enter|Space)$/.test(binding) && target.closest(TAKES_ENTER) !== null;
}

function onKeyDown(event: KeyboardEvent): void {
  const { target, key, code, ctrlKey, metaKey, shiftKey, altKey } = event;
  if (event.defaultPrevented || event.isComposing) return;
  if (!(target instanceof Element) || target.closest(MODAL)) return;
  const altGraphKey = event.getModifierState('AltGraph');
  const press = { key, code, ctrlKey, metaKey, shiftKey, altKey, altGraphKey };
  const isMac = app.startup.platform === 'darwin';
  const command = app.commands.state.all.findLast(
    (command) =>
      command.keys?.some(
        (binding) => matches(binding, press, isMac) && !isLeftToControl(binding, target),
      ) && app.commands.actionOf(command),
  );
  if (!command) return;
  event.preventDefault();
  // Holding a key may zoom on and on, but should not start run after run.
  if (!(event.repeat && (ctrlKey || metaKey))) app.commands.run(command.id);
}

export function listenToKeys(): void {
  addEventListener('keydown', onKeyDown);
}

export function keepMenuCurrent(): Promise<void> {
  let shown = '';
  let timer: ReturnType<typeof setTimeout> | undefined;

  async function update(): Promise<void> {
    timer = undefined;
    const items = app.commands.state.all.flatMap((command): MenuItem[] => {
      const { id, title, section, menu, keys } = command;
      const enabled = app.commands.actionOf(command) !== undefined;
      return menu ? [{ id, title, section, menu, key: keys?.[0], enabled }] : [];
    });
    if (JSON.stringify(items) === shown) return;
    shown = JSON.stringify(items);
    await app.api.setMenu(items).catch(app.notices.reportError);
  }

  app.changes.subscribe(() => (timer ??= setTimeout(() => void update(), MENU_DELAY_MS)));
  return update();
}
