import type { Command } from 'commander';

export function addDevicesCommand(program: Command): void {
  program.command('devices');
}
