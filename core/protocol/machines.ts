/** Other machines, as the user names them and as the window knows them. */
import * as z from 'zod';
import type { Failure } from '../base/errors.ts';

/**
 * Nothing that ssh could take for an option, or a shell for a command: a `ProxyCommand` puts the
 * name into one.
 */
const DESTINATION = /^(?!-|.*[@/]-)[\p{L}\p{N}_.@:%/+[\]-]{1,255}$/u;

export const DESTINATION_RULE =
  'Give a name from your ssh configuration, USER@HOST or ssh://USER@HOST:PORT, with no options.';

export function isDestination(text: string): boolean {
  return DESTINATION.test(text);
}

export const destination = z.string().refine(isDestination, DESTINATION_RULE);

export const machineAddress = z.object({
  destination,
  /** A command of that machine's shell that runs the words after it, such as `srun --gpus=1`. */
  prefix: z.string().max(4096).optional(),
});
export type MachineAddress = z.infer<typeof machineAddress>;

export interface ConnectionProgress {
  label: string;
  done?: number;
  total?: number;
}

export type ConnectionState =
  | { status: 'idle' }
  | { status: 'connecting'; progress: ConnectionProgress }
  | { status: 'connected'; homeFolder: string }
  | { status: 'failed'; failure: Failure };

export interface KnownMachine extends MachineAddress {
  connection: ConnectionState;
}

/** What ssh wants of the user, in its own words. */
export interface SshQuestion {
  text: string;
  /** A `notice` needs no answer, as when a security key waits to be touched. */
  kind: 'secret' | 'yes-or-no' | 'notice';
}

/** How the window names a device to its jobs: `0`, or `0@gpu-box`. */
export function choiceOf({ index, host }: { index: number; host?: string }): string {
  return host === undefined ? String(index) : `${index}@${host}`;
}

export function splitChoice(choice: string): { device: string; host?: string } {
  const at = choice.indexOf('@');
  return at < 0 ? { device: choice } : { device: choice.slice(0, at), host: choice.slice(at + 1) };
}
