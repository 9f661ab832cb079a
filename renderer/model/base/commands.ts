/** The one list of commands, from which the native menu, the keys and the key list are made. */
import { useEffect } from 'react';
import { create } from 'zustand';
import type { MenuItem } from '#core/protocol/app/menu.ts';
import { whileBusy } from '../../platform/busy.ts';
import { reportError } from './notices.ts';

export interface Command {
  id: string;
  title: string;
  /** Its heading in the key list, and its group in the menu. */
  section: string;
  menu?: MenuItem['menu'];
  /**
   * Such as `Mod+Enter`, `Shift+Enter`, `W` or `[`; Mod is Ctrl, or Command on macOS. Keys without
   * Mod rest while the user types. Of two enabled commands with one key, the later registered runs.
   */
  keys?: string[];
  /** The same with the mouse, for the key list: `Shift+drag`. */
  gestures?: string[];
  enabled?(): boolean;
  /** Absent for an entry that only documents a gesture, or a key that a control handles. */
  run?(): unknown;
}

export const useCommandList = create<{ commands: Command[] }>(() => ({ commands: [] }));

/** Returns the function that removes them again. */
export function registerCommands(added: Command[]): () => void {
  useCommandList.setState(({ commands }) => ({ commands: [...commands, ...added] }));
  return () =>
    useCommandList.setState(({ commands }) => ({
      commands: commands.filter((command) => !added.includes(command)),
    }));
}

/** Registers them while the component is mounted. The list should keep its identity. */
export function useCommands(commands: Command[]): void {
  useEffect(() => registerCommands(commands), [commands]);
}

export function isEnabled(command: Command): boolean {
  return command.run !== undefined && (command.enabled?.() ?? true);
}

export function runCommand(id: string): void {
  const { commands } = useCommandList.getState();
  const command = commands.findLast((command) => command.id === id && isEnabled(command));
  if (command) whileBusy((async () => command.run?.())()).catch(reportError);
}
