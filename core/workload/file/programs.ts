import { inputError } from '../../base/errors.ts';
import { isCudaFile } from '../../base/file-kinds.ts';
import type { Api } from '../device/model.ts';
import { inField } from './field-error.ts';
import { resolveParameters } from './parameters.ts';
import { inFile, type WorkloadFile } from './parse.ts';
import { kindOfTarget, pathBeside } from './paths.ts';
import type { WrittenProgram } from './schema.ts';
import type { DeviceFacts } from './scope.ts';

const MAIN_PROGRAM = 'main';

/** A program as a workload names it, before any file is read. */
export interface ProgramFiles {
  name: string;
  kind: 'source' | 'spirv' | 'binary';
  paths: string[];
  options: string;
}

function filesOf(name: string, written: WrittenProgram, from: string): ProgramFiles {
  const files = (kind: ProgramFiles['kind'], paths: string | string[], options = '') => ({
    name,
    kind,
    paths: [paths].flat().map((path) => pathBeside(from, path)),
    options,
  });
  if (Array.isArray(written)) return files('source', written);
  if (typeof written === 'string') {
    const kind = kindOfTarget(written);
    return files(kind === 'spirv' || kind === 'binary' ? kind : 'source', written);
  }
  if ('source' in written) return files('source', written.source, written.options);
  if ('spirv' in written) return files('spirv', written.spirv, written.options);
  return files('binary', written.binary, written.options);
}

/** The programs, with their options as written. */
export function programsOf({ document, path }: WorkloadFile): ProgramFiles[] {
  const written = document.program ? { [MAIN_PROGRAM]: document.program } : document.programs;
  return Object.entries(written ?? {}).map(([name, program]) => filesOf(name, program, path));
}

/** That of its programs. Undefined where it has none, and so runs on any device. */
export function apiOf(file: WorkloadFile): Api | undefined {
  const apis = new Set(
    programsOf(file).map(({ paths }): Api => (isCudaFile(paths[0]) ? 'cuda' : 'opencl')),
  );
  if (apis.size > 1) throw inputError('A workload’s programs must be all OpenCL or all CUDA.');
  return [...apis].at(0);
}

/** Runs `work`, and blames what it throws on the program's entry in the file. */
function inProgram<T>(file: WorkloadFile, name: string, work: () => T): T {
  return inFile(file, () =>
    file.document.program
      ? inField('program', work)
      : inField('programs', () => inField(name, work)),
  );
}

/** The programs, with parameters put into their options. */
export function resolvePrograms(
  file: WorkloadFile,
  device: DeviceFacts,
  overrides?: Record<string, string>,
): ProgramFiles[] {
  if (file.document.program && file.document.programs) {
    inProgram(file, MAIN_PROGRAM, () => {
      throw inputError('Give "program" or "programs", not both.');
    });
  }
  const { scope } = inFile(file, () => resolveParameters(file.document, device, overrides));
  return programsOf(file).map((program) => ({
    ...program,
    options: inProgram(file, program.name, () =>
      inField('options', () => scope.text(program.options)),
    ),
  }));
}
