import { stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { inputError } from '#core/base/errors.ts';
import { isOfKind } from '#core/base/file-kinds.ts';
import type { Target } from '#core/workload/form/target.ts';
import { dataPathsOf } from '#core/workload/file/data-paths.ts';
import { parseWorkload } from '#core/workload/file/parse.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import { programsOf } from '#core/workload/file/programs.ts';
import { readTextFile } from '#system/files.ts';
import { isInside, isSource, type FileAccess } from './file-access.ts';

/** The engine reports a missing file or a folder, with its line in the workload. */
function hasContents(path: string): Promise<boolean> {
  return stat(path).then(
    (file) => !file.isDirectory(),
    () => false,
  );
}

/** The page writes a workload's text, so naming a file there must not be a way to read it. */
export class WorkloadGuard {
  private readonly approved = new Set<string>();

  constructor(
    private readonly access: FileAccess,
    private readonly confirm: (paths: string[]) => Promise<boolean>,
  ) {}

  /** The result carries the text that was checked, since the page could still change the file. */
  async admit(target: Target, purpose: 'build' | 'run'): Promise<Target> {
    const { path, edits } = target;
    if (kindOfTarget(path) !== 'workload') return target;
    const text = edits?.[path] ?? (await readTextFile(path));
    const workload = parseWorkload(text, path);
    const named = [
      ...programsOf(workload).flatMap(({ paths }) => paths),
      ...(purpose === 'run' ? dataPathsOf(workload) : []),
    ];

    const unapproved: string[] = [];
    for (const file of new Set(named.map((file) => resolve(file)))) {
      if (!this.mayRead(file, path) && (await hasContents(file))) unapproved.push(file);
    }
    if (unapproved.length > 0 && !(await this.confirm(unapproved))) {
      const message = `The workload was not allowed to read ${unapproved[0]}.`;
      throw inputError(message, 'Run it again, and choose Allow.');
    }
    unapproved.forEach((file) => this.approved.add(file));
    return { ...target, edits: { ...edits, [path]: text } };
  }

  private mayRead(file: string, workload: string): boolean {
    const isOwnData =
      isOfKind(file, 'data', 'spirv', 'binary') && isInside(dirname(resolve(workload)), file);
    return isOwnData || isSource(file) || this.approved.has(file) || this.access.allows(file);
  }
}
