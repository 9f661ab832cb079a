import type { Command } from 'commander';

export function addTuneCommand(program: Command): void {
  program.command('tune');
}
