import { resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { inputError } from '#core/base/errors.ts';
import type { Target } from '#core/workload/form/target.ts';
import { fileInArgument } from '#core/workload/form/argument-syntax.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import { collectPairs } from './options.ts';

export interface TargetOptions {
  kernel?: string;
  global?: string;
  local?: string;
  grid?: string;
  block?: string;
  offset?: string;
  options?: string;
  arg?: Record<string, string>;
  set?: Record<string, string>;
}

function setOption(): Option {
  const description = 'replace one of the workload’s parameters';
  return new Option('--set <name=value>', description).argParser(collectPairs);
}

export function addTargetOptions(command: Command, set = setOption()): Command {
  return command
    .argument('<file>', 'a .cl, .cu, .spv or .bin program, or a NAME.workload.json')
    .option(
      '--kernel <name>',
      'which kernel of the program, or a template’s instance (default: the first)',
    )
    .option('--global <x[,y[,z]]>', 'the global size, such as 1M or 1024x768 (default: a guess)')
    .option('--local <x[,y[,z]]>', 'the size of a work-group, or "driver" (default: a guess)')
    .addOption(
      new Option(
        '--grid <x[,y[,z]]>',
        'the number of blocks or groups, in place of --global',
      ).conflicts('global'),
    )
    .addOption(new Option('--block <x[,y[,z]]>', 'CUDA’s word for --local').conflicts('local'))
    .option('--offset <x[,y[,z]]>', 'the global offset')
    .option('--options <text>', 'build options, such as "-D N=4 -cl-fast-relaxed-math"')
    .option(
      '--arg <name=value>',
      'an argument, by name or position (default: a guess)',
      collectPairs,
    )
    .addOption(set);
}

/** On the command line a relative path counts from the working folder, and not from the source. */
function withAbsoluteFile(text: string): string {
  const file = fileInArgument(text);
  return file === null ? text : text.replace(`@${file}`, () => `@${resolve(file)}`);
}

export function targetOf(file: string, given: TargetOptions): Target {
  const path = resolve(file);
  const { kernel, global, grid, block, local = block, offset, options, arg, set } = given;
  if (kindOfTarget(path) === 'workload') {
    const stray = Object.entries({ kernel, global, grid, block, local, offset, options, arg }).find(
      ([, value]) => value !== undefined,
    );
    if (!stray) return { path, parameters: set };
    throw inputError(
      `--${stray[0]} goes with a program, and ${file} is a workload.`,
      'Edit the workload, or change one of its parameters with --set NAME=VALUE.',
    );
  }
  if (set)
    throw inputError(
      `--set goes with a workload, and ${file} is a program.`,
      'Use --arg NAME=VALUE.',
    );
  const args = Object.entries(arg ?? {}).map(
    ([name, text]) => [name, withAbsoluteFile(text)] as const,
  );
  return {
    path,
    form: { kernel, global, grid, local, offset, options, args: Object.fromEntries(args) },
  };
}
