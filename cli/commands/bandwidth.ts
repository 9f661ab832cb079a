import type { Command } from 'commander';

export function addBandwidthCommand(program: Command): void {
  program.command('bandwidth');
}
