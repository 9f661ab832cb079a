import { app, Menu, nativeTheme, type MenuItemConstructorOptions as Template } from 'electron';
import type { MenuItem } from '#core/protocol/app/menu.ts';
import type { Settings } from './settings-file.ts';

export interface MenuModel {
  items: MenuItem[];
  recentFiles: string[];
  runCommand(id: string): void;
  openFile(path: string): void;
  clearRecentFiles(): void;
  setTheme(theme: Settings['theme']): void;
}

const isMac = process.platform === 'darwin';
const separator: Template = { type: 'separator' };
const THEMES = { system: 'System', light: 'Light', dark: 'Dark' } as const;

/** `&` marks a mnemonic. */
const literal = (text: string): string => text.replaceAll('&', '&&');

function recentFilesMenu(model: MenuModel): Template {
  return {
    label: 'Open Recent',
    enabled: model.recentFiles.length > 0,
    submenu: [
      ...model.recentFiles.map((path) => ({
        label: literal(path),
        click: () => model.openFile(path),
      })),
      separator,
      { label: 'Clear Recent Files', click: () => model.clearRecentFiles() },
    ],
  };
}

function themeMenu(model: MenuModel): Template {
  return {
    label: 'Theme',
    submenu: (Object.keys(THEMES) as Settings['theme'][]).map((theme) => ({
      label: THEMES[theme],
      type: 'radio',
      checked: nativeTheme.themeSource === theme,
      click: () => model.setTheme(theme),
    })),
  };
}

function commandItem({ id, title, key, enabled }: MenuItem, model: MenuModel): Template {
  // The page handles keys. macOS acts on every key that a menu shows, so it is given no bare ones.
  const shown = isMac && !key?.startsWith('Mod+') ? undefined : key;
  return {
    id,
    label: literal(title),
    enabled,
    accelerator: shown?.replace('Mod', 'CmdOrCtrl').replace('Arrow', ''),
    registerAccelerator: false,
    click: () => model.runCommand(id),
  };
}

let shownLayout = '';

/** Electron never frees a menu that it has shown, so one is built only where enabling will not do. */
export function showMenu(model: MenuModel): void {
  const items = model.items.map((item) => ({ ...item, enabled: null }));
  const layout = JSON.stringify([items, model.recentFiles]);
  if (layout !== shownLayout) buildMenu(model);
  shownLayout = layout;
  for (const { id, enabled } of model.items) {
    const item = Menu.getApplicationMenu()?.getMenuItemById(id);
    if (item) item.enabled = enabled;
  }
}

function buildMenu(model: MenuModel): void {
  const menu = (name: MenuItem['menu'], ...standard: Template[]): Template => {
    const sections = new Map<string, Template[]>();
    for (const item of model.items.filter((item) => item.menu === name)) {
      const section = sections.get(item.section) ?? [];
      section.push(commandItem(item, model));
      if (item.id === 'file.open') section.push(recentFilesMenu(model));
      sections.set(item.section, section);
    }
    const submenu = [...sections.values()].flatMap((section) => [...section, separator]);
    return { label: `&${name}`, submenu: [...submenu, ...standard] };
  };

  app.setAboutPanelOptions({ applicationName: 'clscope', applicationVersion: app.getVersion() });
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(isMac ? [{ role: 'appMenu' } as const] : []),
      menu('File', { role: isMac ? 'close' : 'quit' }),
      { role: 'editMenu' },
      menu(
        'View',
        themeMenu(model),
        { role: 'zoomIn', label: 'Larger Text' },
        { role: 'zoomOut', label: 'Smaller Text' },
        { role: 'resetZoom', label: 'Normal Text' },
        { role: 'togglefullscreen' },
      ),
      menu('Run'),
      menu('Help', { role: 'about', label: 'About clscope' }),
    ]),
  );
}
