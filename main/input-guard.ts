import { resolve } from 'node:path';
import { inputError } from '#core/base/errors.ts';
import { fileName } from '#core/base/paths.ts';
import { pathsOfTarget, type Target } from '#core/workload/form/target.ts';
import { sameFileAs } from '#system/outputs.ts';
import { filesNamedBy } from '#system/target-files.ts';
import type { FileAccess } from './file-access.ts';

async function filesOf(input: Target, access: FileAccess): Promise<string[]> {
  // Only what can be run has a form or parameters. A trace leads nowhere, and may be gigabytes.
  const leadsOn = (input.form ?? input.parameters) && (await access.allows(input.path));
  const named = leadsOn ? await filesNamedBy(input).catch(() => []) : [];
  return [...pathsOfTarget(input), ...named];
}

/** The system's dialog asks before it replaces a file, but cannot know what is lost by it. */
export async function refuseToReplace(
  path: string,
  inputs: Target[],
  access: FileAccess,
): Promise<void> {
  const files = await Promise.all(inputs.map((input) => filesOf(input, access)));
  const input = await sameFileAs(path, files.flat());
  if (input === undefined) return;
  const alias = resolve(input) === resolve(path) ? '' : ` the same file as ${input},`;
  throw inputError(
    `${fileName(path)} was not replaced: it is${alias} an input of what is open.`,
    'Give the export a name of its own.',
  );
}
