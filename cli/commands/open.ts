import type { Command } from 'commander';

export function addOpenCommand(program: Command): void {
  program.command('open');
}
