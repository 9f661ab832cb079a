import { basename } from 'node:path';
import { ClscopeError, inputError } from '#core/base/errors.ts';
import type { ProgramSpec } from '#core/workload/program/model.ts';
import { parseDiagnostics } from '#system/diagnostics.ts';
import { addon, type Handle } from './addon.ts';

export function mainFileOf({ code }: ProgramSpec): string {
  return basename(code.kind === 'source' ? code.files[0].path : code.path);
}

export function buildFailure(spec: ProgramSpec, log: string, hint?: string): ClscopeError {
  const diagnostics = parseDiagnostics(log);
  const first = diagnostics.find(({ severity }) => severity === 'error');
  const message = first
    ? `The build failed at line ${first.line} of ${basename(first.file)}: ${first.message}.`
    : `The build of ${mainFileOf(spec)} failed.`;
  return new ClscopeError({
    kind: 'build',
    message,
    hint,
    detail: log.trim() || undefined,
    diagnostics,
  });
}

/** Programs by name. One that is given a name again replaces the first. */
export class ProgramTable<Program extends { handle: Handle<'program'> }> {
  private readonly byName = new Map<string, Program>();

  get(name: string): Program {
    const program = this.byName.get(name);
    if (!program) throw inputError(`There is no program named "${name}".`);
    return program;
  }

  release(name: string): void {
    const program = this.byName.get(name);
    if (program) addon().release(program.handle);
    this.byName.delete(name);
  }

  releaseAll(): void {
    for (const name of this.byName.keys()) this.release(name);
  }

  protected set(name: string, program: Program): void {
    this.release(name);
    this.byName.set(name, program);
  }
}
