import type { Command } from 'commander';

export function addRecordCommand(program: Command): void {
  program.command('record');
}
