import { BrowserWindow, nativeTheme, screen, type Rectangle } from 'electron';
import { lockDownPage } from './lockdown.ts';
import { PAGE_URL } from './protocol.ts';
import type { SettingsFile } from './settings-file.ts';

/** The remembered place, unless its display is gone, within the size of the display. */
function placeFor(remembered: Rectangle | null): Partial<Rectangle> {
  const wanted = remembered ?? { x: 0, y: 0, width: 1440, height: 900 };
  const area = screen.getDisplayMatching(wanted).workArea;
  const width = Math.min(wanted.width, area.width);
  const height = Math.min(wanted.height, area.height);
  if (!remembered) return { width, height };
  const x = Math.max(area.x, Math.min(wanted.x, area.x + area.width - width));
  const y = Math.max(area.y, Math.min(wanted.y, area.y + area.height - height));
  return { x, y, width, height };
}

export function createWindow(settings: SettingsFile, preload: string): BrowserWindow {
  nativeTheme.themeSource = settings.values.theme;
  const window = new BrowserWindow({
    ...placeFor(settings.values.window),
    minWidth: 1024,
    minHeight: 640,
    title: 'clscope',
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#16181d' : '#ffffff',
    webPreferences: {
      preload,
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
      // A run holds its pace while the window is hidden.
      backgroundThrottling: false,
    },
  });
  if (settings.values.window?.maximized) window.maximize();
  lockDownPage(window.webContents);

  const remember = (): void =>
    settings.change({ window: { ...window.getNormalBounds(), maximized: window.isMaximized() } });
  window.on('resize', remember).on('move', remember).on('close', remember);
  return window;
}

export function loadPage(window: BrowserWindow): void {
  // It rejects when the window closes or its process dies meanwhile, and both are handled elsewhere.
  window.loadURL(PAGE_URL).catch(() => undefined);
}
