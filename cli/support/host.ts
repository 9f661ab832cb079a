/** `--host`, which says on which machine a command's jobs run. */
import type { Command } from 'commander';
import { inputError } from '#core/base/errors.ts';
import { thisMachine, type Machine } from '#engine/machine/machine.ts';
import { SshMachine } from '#engine/machine/ssh/ssh-machine.ts';

interface HostOptions {
  host?: string;
  hostPrefix?: string;
}

/** Those that use a device, and have no `--device` to show it. */
const WITHOUT_DEVICE_OPTION = ['devices', 'doctor', 'record'];

let other: SshMachine | undefined;

export function chosenMachine(): Machine {
  return other ?? thisMachine;
}

/** Lets the process end, and a batch system have its node back. */
export function leaveMachine(): void {
  other?.disconnect();
}

/** Such as ` --host gpu-box`, for a command that is suggested to the user. */
export function hostWords(): string {
  return other ? ` --host ${other.address.destination}` : '';
}

export function addHostOptions(program: Command): void {
  for (const command of program.commands) {
    const hasDevice = command.options.some(({ long }) => long === '--device');
    if (!hasDevice && !WITHOUT_DEVICE_OPTION.includes(command.name())) continue;
    command
      .option('--host <destination>', 'use that machine’s devices, over ssh (or $CLSCOPE_SSH)')
      .option('--host-prefix <command>', 'start clscope there under this, such as "srun --gpus=1"')
      .hook('preAction', () => {
        const { host, hostPrefix: prefix } = command.opts<HostOptions>();
        if (host !== undefined) other = new SshMachine({ destination: host, prefix });
        else if (prefix !== undefined) throw inputError('--host-prefix goes with --host.');
      });
  }
}
