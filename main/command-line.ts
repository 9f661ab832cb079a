import { resolve } from 'node:path';

/** `namesApp`: Electron was started bare, so that its first plain argument is the app's folder. */
export function filesOnCommandLine(argv: string[], namesApp: boolean, folder: string): string[] {
  return argv
    .slice(1)
    .filter((argument) => !argument.startsWith('-'))
    .slice(namesApp ? 1 : 0)
    .map((argument) => resolve(folder, argument));
}
