/** Ties the registry to the keyboard and the native menu. */
import type { MenuItem } from '#core/protocol/app/menu.ts';
import { api, startup } from '../../platform/api.ts';
import { useLayout } from '../../model/base/layout.ts';
import { reportError } from '../../model/base/notices.ts';
import { useRuns } from '../../model/activities/runs.ts';
import '../../ui/timeline/keys.ts';
import { APP_COMMANDS } from './app-commands.ts';
import { matches, usesMod } from './keys.ts';
import { isEnabled, runCommand, useCommandList } from '../../model/base/commands.ts';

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
  const isMac = startup.platform === 'darwin';
  const command = useCommandList
    .getState()
    .commands.findLast(
      (command) =>
        command.keys?.some(
          (binding) => matches(binding, press, isMac) && !isLeftToControl(binding, target),
        ) && isEnabled(command),
    );
  if (!command) return;
  event.preventDefault();
  // Holding a key may zoom on and on, but should not start run after run.
  if (!(event.repeat && (ctrlKey || metaKey))) runCommand(command.id);
}

let shownMenu = '';
let menuTimer: ReturnType<typeof setTimeout> | undefined;

async function updateMenu(): Promise<void> {
  menuTimer = undefined;
  const items = useCommandList.getState().commands.flatMap((command): MenuItem[] => {
    const { id, title, section, menu, keys } = command;
    return menu ? [{ id, title, section, menu, key: keys?.[0], enabled: isEnabled(command) }] : [];
  });
  if (JSON.stringify(items) === shownMenu) return;
  shownMenu = JSON.stringify(items);
  await api.setMenu(items).catch(reportError);
}

function updateMenuSoon(): void {
  menuTimer ??= setTimeout(() => void updateMenu(), MENU_DELAY_MS);
}

export function connectCommands(): Promise<void> {
  useCommandList.setState(({ commands }) => ({ commands: [...APP_COMMANDS, ...commands] }));
  window.addEventListener('keydown', onKeyDown);

  // `enabled` may read any state, so it is asked again after whatever can change some.
  for (const store of [useCommandList, useRuns, useLayout]) store.subscribe(updateMenuSoon);
  for (const type of ['keyup', 'pointerup']) window.addEventListener(type, updateMenuSoon, true);
  new MutationObserver(updateMenuSoon).observe(document.documentElement, { attributes: true });
  return updateMenu();
}
