/** The versions that a command line names: several files, or one file with several kernels or options. */
import type { Command } from 'commander';
import { inputError } from '#core/base/errors.ts';
import { countOf } from '#core/base/units.ts';
import type { Target } from '#core/workload/form/target.ts';
import { collectPairs } from './options.ts';
import { targetOf, type TargetOptions } from './target.ts';

const PER_VERSION = ['kernel', 'options', 'global', 'local', 'offset', 'grid', 'block'] as const;

export type VersionOptions = Pick<TargetOptions, 'arg' | 'set'> &
  Partial<Record<(typeof PER_VERSION)[number], string[]>>;

export function addVersionOptions(command: Command): Command {
  const collect = (text: string, earlier: string[] = []) => [...earlier, text];
  return command
    .option(
      '--kernel <a,b,...>',
      'which kernels (default: the first)',
      (text, earlier?: string[]) => [
        ...(earlier ?? []),
        ...text.split(/,(?![^<]*>)/).map((name) => name.trim()),
      ],
    )
    .option('--options <text>', 'build options', collect)
    .option('--global <x[,y[,z]]>', 'the global size (default: a guess)', collect)
    .option('--local <x[,y[,z]]>', 'the size of a work-group, or "driver"', collect)
    .option('--grid <x[,y[,z]]>', 'the number of blocks or groups, in place of --global', collect)
    .option('--block <x[,y[,z]]>', 'CUDA’s word for --local', collect)
    .option('--offset <x[,y[,z]]>', 'the global offset', collect)
    .option('--arg <name=value>', 'an argument, for every version that has it', collectPairs)
    .option('--set <name=value>', 'replace one of the workloads’ parameters', collectPairs);
}

/** What is given once holds for all. Each version is named by the first thing that tells all apart. */
export function versionsOf(
  files: string[],
  given: VersionOptions,
): { targets: Target[]; names: string[] } {
  const lengths = PER_VERSION.map((key) => given[key]?.length ?? 1);
  const count = files.length > 1 ? files.length : Math.max(...lengths);
  const odd = lengths.findIndex((length) => length !== 1 && length !== count);
  if (odd >= 0) {
    throw inputError(
      `--${PER_VERSION[odd]} has ${lengths[odd]} values, for ${countOf(count, 'version')}.`,
      'Give it once for all of them, or once for each.',
    );
  }
  const forEach = (values: string[]) =>
    Array.from({ length: count }, (_, at) => values[values.length > 1 ? at : 0]);
  const paths = forEach(files);
  const columns = PER_VERSION.map((key) => forEach(given[key] ?? []));
  const targets = paths.map((path, at) => {
    const own = Object.fromEntries(PER_VERSION.map((key, column) => [key, columns[column][at]]));
    return targetOf(path, { ...own, arg: given.arg, set: given.set });
  });
  const [kernels, options, ...sizes] = columns;
  const labels = [
    paths,
    kernels,
    options.map((text) => text || 'no options'),
    ...sizes.map((texts, column) => texts.map((text) => `${PER_VERSION[column + 2]} ${text}`)),
  ].filter((texts) => new Set(texts).size > 1);
  const joined = paths.map((path, at) => labels.map((texts) => texts[at]).join(' ') || path);
  return { targets, names: labels.find((texts) => new Set(texts).size === count) ?? joined };
}
