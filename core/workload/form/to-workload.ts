import { fileName } from '../../base/paths.ts';
import { ClscopeError } from '../../base/errors.ts';
import type { WorkloadFile } from '../file/parse.ts';
import { kindOfTarget, pathAsSeenFrom } from '../file/paths.ts';
import { WORKLOAD_VERSION, type KernelStep, type WorkloadDocument } from '../file/schema.ts';
import type { WrittenProgram, WrittenStep, WrittenValue } from '../file/schema.ts';
import { parseRange } from '../file/sizes.ts';
import { parseArgument } from './argument-syntax.ts';
import { parseLocal, type FilledField, type FilledForm } from './fill.ts';

function requireValid(label: string, { error }: FilledField): void {
  if (error) throw new ClscopeError({ ...error, message: `${label}: ${error.message}` });
}

export function formProgram(path: string, options = ''): WrittenProgram {
  const kind = kindOfTarget(path);
  const settings = options ? { options: options.replace(/[{}]/g, '$&$&') } : {};
  if (kind === 'spirv') return { spirv: path, ...settings };
  if (kind === 'binary') return { binary: path, ...settings };
  return options ? { source: path, ...settings } : path;
}

/** Uploads the inputs, launches the kernel, and downloads whatever it may have changed. */
function documentOf(form: FilledForm, programPath: string, from: string): WorkloadDocument {
  requireValid('Grid', form.grid);
  requireValid('Global size', form.global);
  requireValid('Local size', form.local);
  requireValid('Offset', form.offset);
  const buffers: NonNullable<WorkloadDocument['buffers']> = {};
  const images: NonNullable<WorkloadDocument['images']> = {};
  const args: Record<string, WrittenValue> = {};
  const uploads: WrittenStep[] = [];
  const downloads: WrittenStep[] = [];

  for (const field of form.args) {
    const { name, access } = field.info;
    requireValid(`Argument ${name}`, field);
    const parsed = parseArgument(field.info, field.text);
    args[name] = parsed.kind === 'value' ? parsed.value : name;
    if (parsed.kind === 'value') continue;

    const memory =
      parsed.kind === 'buffer' ? (buffers[name] = parsed.buffer) : (images[name] = parsed.image);
    const { contents = 'zeros' } = memory;
    if (typeof contents === 'object' && 'file' in contents) {
      contents.file = pathAsSeenFrom(from, contents.file);
    }
    if (access === 'read' || contents !== 'zeros') uploads.push({ write: name });
    if (access !== 'read') downloads.push({ read: name });
  }

  const launch: KernelStep = { kernel: form.kernel.name, global: parseRange(form.global.text) };
  const local = parseLocal(form.local.text);
  if (local) launch.local = local;
  if (form.offset.text) launch.offset = parseRange(form.offset.text, 0);
  return {
    version: WORKLOAD_VERSION,
    title: form.kernel.name,
    program: formProgram(pathAsSeenFrom(from, programPath), form.options),
    ...(Object.keys(buffers).length > 0 && { buffers }),
    ...(Object.keys(images).length > 0 && { images }),
    steps: [...uploads, { ...launch, args }, ...downloads],
  };
}

export function formToWorkload(form: FilledForm, programPath: string): WorkloadFile {
  return { path: programPath, text: null, document: documentOf(form, programPath, programPath) };
}

function oneLine(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(oneLine).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const fields = Object.entries(value).map(([key, item]) => `${oneLine(key)}: ${oneLine(item)}`);
  return fields.length > 0 ? `{ ${fields.join(', ')} }` : '{}';
}

/** A workload as one would write it by hand: a line for each buffer and each step. */
export function formatWorkload(document: WorkloadDocument): string {
  const fields = Object.entries(document).flatMap(([key, value]: [string, unknown]) => {
    if (value === undefined) return [];
    if (!['programs', 'buffers', 'images', 'recorded', 'steps'].includes(key))
      return `  "${key}": ${oneLine(value)}`;
    const isList = Array.isArray(value);
    const lines = Object.entries(value as object).map(
      ([name, item]) => `    ${isList ? '' : `${oneLine(name)}: `}${oneLine(item)}`,
    );
    return `  "${key}": ${isList ? '[' : '{'}\n${lines.join(',\n')}\n  ${isList ? ']' : '}'}`;
  });
  return `{\n${fields.join(',\n')}\n}\n`;
}

/** The text of a workload file, to be saved at `workloadPath`, that runs what the form runs. */
export function formToWorkloadText(
  form: FilledForm,
  programPath: string,
  workloadPath = programPath,
): string {
  const comment = `// One launch of ${form.kernel.name} from ${fileName(programPath)}.`;
  return `${comment}\n${formatWorkload(documentOf(form, programPath, workloadPath))}`;
}
