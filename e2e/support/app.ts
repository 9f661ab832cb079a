import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import {
  _electron,
  expect,
  type ElectronApplication,
  type Locator,
  type Page,
} from '@playwright/test';
import { electronFlags, electronPath } from '#system/installation/electron.js';
import { packageRoot } from '#system/installation/index.ts';

export interface LaunchOptions {
  /** As on the command line. */
  files?: string[];
  env?: Record<string, string>;
  /** Chromium's, such as `--force-device-scale-factor=2`. */
  switches?: string[];
  /** A command that starts Electron in its turn. */
  executable?: string;
  /** Leaves the window as it opens, rather than at 1440 by 900. */
  keepSize?: boolean;
}

export function commandLine(userData: string, files: string[] = []): string[] {
  return [...electronFlags(), `--user-data-dir=${userData}`, packageRoot, ...files];
}

/** The real app. Only the system's own dialogs are answered for it, since no test can click them. */
export class App {
  /** What the page has logged or thrown. A test fails if any is left here at its end. */
  readonly errors: string[] = [];
  readonly pid: number;
  private readonly exited: Promise<unknown>;
  private running = true;

  private constructor(
    readonly electron: ElectronApplication,
    readonly page: Page,
  ) {
    this.pid = electron.process().pid!;
    this.exited = once(electron.process(), 'exit').then(() => (this.running = false));
    page.on('pageerror', (error) => this.errors.push(error.stack ?? error.message));
    page.on('console', (line) => line.type() === 'error' && this.errors.push(line.text()));
  }

  static async launch(userData: string, options: LaunchOptions = {}): Promise<App> {
    const page = join(packageRoot, 'out/renderer/index.html');
    if (!existsSync(page)) throw new Error('The app is not built: run `npm run build`.');
    const electron = await _electron.launch({
      executablePath: options.executable ?? electronPath(),
      args: [...(options.switches ?? []), ...commandLine(userData, options.files)],
      env: { ...process.env, CLSCOPE_NODE: process.execPath, ...options.env },
    });
    const app = new App(electron, await electron.firstWindow());
    for (const error of await app.page.pageErrors()) app.errors.push(error.stack ?? error.message);
    expect(app.errors).toEqual([]);
    if (!options.keepSize) await app.setSize(1440, 900);
    return app;
  }

  /** Waits until no job, worker or command is at work, and the result is drawn. */
  async idle(): Promise<void> {
    await this.page.waitForFunction(() => document.documentElement?.dataset.busy === '0', null, {
      timeout: 0,
    });
    const stayedIdle = await this.page.evaluate(async () => {
      await document.fonts.ready;
      for (let frame = 0; frame < 3; frame++) {
        await new Promise(requestAnimationFrame);
        if (document.documentElement.dataset.busy !== '0') return false;
      }
      return true;
    });
    if (!stayedIdle) await this.idle();
  }

  async setTheme(colorScheme: 'light' | 'dark'): Promise<void> {
    await this.page.emulateMedia({ colorScheme });
  }

  async setSize(width: number, height: number): Promise<void> {
    await expect(async () => {
      await this.electron.evaluate(
        ({ BrowserWindow }, size) => BrowserWindow.getAllWindows()[0].setContentSize(...size),
        [width, height] as [number, number],
      );
      expect(await this.page.evaluate(() => [innerWidth, innerHeight])).toEqual([width, height]);
    }).toPass({ timeout: 30_000 });
  }

  /** Writes PREFIX-light-1440.png and so on: both themes at both sizes. */
  async screenshots(prefix: string): Promise<void> {
    for (const [width, height] of [
      [1024, 640],
      [1440, 900],
    ]) {
      await this.setSize(width, height);
      for (const theme of ['dark', 'light'] as const) {
        await this.setTheme(theme);
        await this.page.evaluate(async () => {
          for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame);
        });
        await this.page.screenshot({ path: `${prefix}-${theme}-${width}.png` });
      }
    }
  }

  /** What the open dialog gives from now on. */
  async answerOpenDialog(...filePaths: string[]): Promise<void> {
    await this.electron.evaluate(({ dialog }, filePaths) => {
      dialog.showOpenDialog = async () => ({ canceled: filePaths.length === 0, filePaths });
    }, filePaths);
  }

  async answerSaveDialog(filePath: string): Promise<void> {
    await this.electron.evaluate(({ dialog }, filePath) => {
      dialog.showSaveDialog = async () => ({ canceled: false, filePath });
    }, filePath);
  }

  /** Presses that button in every message box from now on. Returns a way to read what they said. */
  async answerMessageBox(button: string): Promise<() => Promise<string[]>> {
    const asked = await this.electron.evaluateHandle(({ dialog }, button) => {
      const asked: string[] = [];
      dialog.showMessageBox = async (...given: unknown[]) => {
        const { message, detail, buttons } = given.at(-1) as Electron.MessageBoxOptions;
        asked.push(`${message}\n${detail}`);
        return { response: buttons!.indexOf(button), checkboxChecked: false };
      };
      return asked;
    }, button);
    return () => asked.jsonValue();
  }

  /** Clicks the native menu's item for a command. */
  async menu(id: string): Promise<void> {
    await expect
      .poll(() =>
        this.electron.evaluate(({ Menu }, id) => {
          const item = Menu.getApplicationMenu()?.getMenuItemById(id);
          if (item?.enabled) item.click();
          return item?.enabled;
        }, id),
      )
      .toBe(true);
  }

  /** Opens files through the dialog, and waits until they are shown. */
  async open(...paths: string[]): Promise<void> {
    await this.answerOpenDialog(...paths);
    await this.page.keyboard.press('ControlOrMeta+O');
    await this.idle();
  }

  /** Presses Run, and does not wait for the end. */
  async run(): Promise<void> {
    await this.page.getByRole('button', { name: 'Run', exact: true }).click();
  }

  /** The rows of the list of runs, newest first. Each has a `data-status`. */
  get runs(): Locator {
    return this.page.getByRole('list', { name: 'Runs' }).getByRole('listitem');
  }

  /** From the first screen, goes to the kept runs and shows one. */
  async showEarlierRun(title: string): Promise<void> {
    await this.page.getByRole('button', { name: 'Earlier runs' }).click();
    await this.runs.getByText(title).first().click();
    await this.idle();
  }

  get notices(): Locator {
    return this.page.getByRole('region', { name: 'Notices' });
  }

  /** Quits as a user would, dropping unsaved edits. */
  async close(): Promise<void> {
    if (!this.running) return;
    await this.answerMessageBox('Don’t Save').catch(() => undefined);
    await this.electron
      .evaluate(({ app }) => void setImmediate(() => app.quit()))
      .catch(() => undefined);
    await this.electron.close();
    await this.exited;
  }

  async kill(): Promise<void> {
    process.kill(this.pid, 'SIGKILL');
    await this.exited;
  }

  /** Playwright loses `page` for good with its process; `textAfterReload` still sees the window. */
  async killPage(): Promise<void> {
    const pid = await this.electron.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].webContents.getOSProcessId(),
    );
    const crashed = this.page.waitForEvent('crash');
    process.kill(pid, 'SIGKILL');
    await crashed;
  }

  textAfterReload(): Promise<string> {
    return this.electron.evaluate(({ BrowserWindow }) => {
      const { webContents } = BrowserWindow.getAllWindows()[0];
      const isUp = !webContents.isCrashed() && !webContents.isLoading();
      return isUp ? webContents.executeJavaScript('document.body.innerText') : '';
    });
  }

  /** For when the app is expected to end by itself. */
  async ended(): Promise<void> {
    await this.exited;
  }
}
