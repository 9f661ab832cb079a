import { ClscopeError, inputError } from '../../base/errors.ts';
import { countOf } from '../../base/units.ts';
import type { ArgumentValue, KernelOperation, MemoryRange } from '../plan/model.ts';
import { builtinLayout, vectorLayout } from '../program/layout.ts';
import type { ArgumentInfo, TypeLayout } from '../program/model.ts';
import { kernelNamed } from '../program/names.ts';
import { encodeValue } from '../program/values.ts';
import type { NDRange } from '../../trace/model.ts';
import type { Environment } from './environment.ts';
import { FieldError, inField } from './field-error.ts';
import { fieldNamesOf, wholeOf, type MemoryTable } from './memories.ts';
import { checkAgainst } from './schema-problems.ts';
import { samplerSchema, type KernelStep, type WrittenValue } from './schema.ts';
import type { Scope } from './scope.ts';
import { suggest } from '../../base/suggest.ts';

export interface StepContext {
  scope: Scope;
  memories: MemoryTable;
  environment: Environment;
}

interface Signature {
  program: string;
  kernel: string;
  args: ArgumentInfo[];
}

function namesMemory(value: WrittenValue, scope: Scope): value is string {
  return typeof value === 'string' && scope.findMemory(value.split('[')[0].trim()) !== undefined;
}

function signatureOf(step: KernelStep, { environment: { programs } }: StepContext): Signature {
  if (!programs) {
    const unknown = { kind: 'unknown', typeName: '', addressSpace: 'global' } as const;
    const args = Object.keys(step.args ?? {}).map((name) => ({ name, ...unknown }));
    return {
      program: '',
      kernel: step.kernel,
      args: args.map((arg) => ({ ...arg, access: 'read-write' })),
    };
  }
  const candidates = programs.filter(({ name }) => (step.program ?? name) === name);
  if (step.program !== undefined && candidates.length === 0) {
    const hint = suggest(
      step.program,
      programs.map(({ name }) => name),
    );
    throw new FieldError(['program'], inputError(`There is no program "${step.program}".`, hint));
  }
  const found = candidates.flatMap(({ name: program, kernels }) => {
    const kernel = kernelNamed(kernels, step.kernel);
    return kernel ? { program, kernel: kernel.name, args: kernel.args } : [];
  });
  if (found.length === 1) return found[0];
  const known = candidates.flatMap(({ kernels }) => kernels.map(({ name }) => name));
  const fault =
    found.length === 0
      ? inputError(
          `There is no kernel "${step.kernel}".`,
          suggest(step.kernel, known) ?? 'Name its source file in "program".',
        )
      : inputError(`Several programs have a kernel "${step.kernel}".`, 'Name one in "program".');
  throw new FieldError(['kernel'], fault);
}

function rangeOf(step: KernelStep, scope: Scope): NDRange {
  const range: NDRange = { global: inField('global', () => scope.sizes(step.global, 1)) };
  for (const key of ['local', 'offset'] as const) {
    const written = step[key];
    if (written === undefined) continue;
    range[key] = inField(key, () => {
      const sizes = scope.sizes(written, key === 'local' ? 1 : 0);
      if (sizes.length === range.global.length) return sizes;
      throw inputError(
        `The ${key === 'local' ? 'local size' : 'offset'} has ${countOf(sizes.length, 'dimension')}, and the global size ${range.global.length}.`,
      );
    });
  }
  return range;
}

/** The keys under which an argument may be given: its name, `arg2` or `2`. */
export function argumentKeys({ name }: ArgumentInfo, index: number): string[] {
  return [name, `arg${index}`, String(index)];
}

export function noSuchArgument(kernel: string, key: string, args: ArgumentInfo[]): ClscopeError {
  const hint = suggest(
    key,
    args.map(({ name }) => name),
  );
  return inputError(`The kernel ${kernel} has no argument "${key}".`, hint);
}

/** For each argument: the key under which the step gives it, and its value. */
function writtenArguments(
  step: KernelStep,
  infos: ArgumentInfo[],
  scope: Scope,
): [string | number, WrittenValue][] {
  const given = new Map(Object.entries(step.args ?? {}));
  if (Array.isArray(step.args) && given.size !== infos.length) {
    const names = infos.map(({ name }) => name).join(', ');
    throw inputError(
      `${step.kernel}(${names}) takes ${infos.length} arguments, not ${given.size}.`,
    );
  }
  const legal = infos.flatMap(argumentKeys);
  for (const key of given.keys()) {
    if (!legal.includes(key)) throw new FieldError([key], noSuchArgument(step.kernel, key, infos));
  }
  return infos.map((info, index) => {
    const key = argumentKeys(info, index).find((candidate) => given.has(candidate));
    if (key !== undefined) return [Array.isArray(step.args) ? index : key, given.get(key) ?? null];
    if (info.kind === 'queue' || info.kind === 'sampler') return [info.name, {}];
    if (scope.findMemory(info.name) || scope.hasNumber(info.name)) return [info.name, info.name];
    throw inputError(
      `The argument "${info.name}" of ${step.kernel} has no value.`,
      'Give it in "args", or add a buffer or a parameter of that name.',
    );
  });
}

export function rawBytes(hex: WrittenValue): Extract<ArgumentValue, { kind: 'value' }> {
  if (typeof hex !== 'string' || !/^([\da-f]{2})+$/i.test(hex)) {
    throw inputError('Expected pairs of hexadecimal digits.');
  }
  const value = Array.from(hex.matchAll(/../g), ([pair]) => parseInt(pair, 16));
  const { length } = value;
  const element = vectorLayout('uchar');
  const layout = {
    kind: 'array',
    name: `uchar[${length}]`,
    bytes: length,
    element,
    length,
  } as const;
  return { kind: 'value', layout, value };
}

function sampler(written: WrittenValue): ArgumentValue {
  const checked = checkAgainst(samplerSchema, written);
  if (!checked.problems) return { kind: 'sampler', sampler: checked.value };
  const [{ path, message, hint }] = checked.problems;
  throw new FieldError(path, inputError(message, hint));
}

function argumentOf(
  info: ArgumentInfo,
  written: WrittenValue,
  program: string,
  { scope, memories, environment }: StepContext,
): ArgumentValue {
  function layoutOf(typeName: string, value?: WrittenValue): TypeLayout {
    return (
      builtinLayout(typeName) ?? environment.layoutOf([program], typeName, fieldNamesOf(value))
    );
  }
  function typed(typeName: string, value: WrittenValue): ArgumentValue {
    const literal = scope.literal(value);
    const layout = layoutOf(typeName, value);
    if (!environment.approximate) encodeValue(layout, literal);
    return { kind: 'value', layout, value: literal };
  }
  function count(value: WrittenValue): number {
    if (typeof value === 'number' || typeof value === 'string') return scope.whole(value, 1);
    throw inputError('Local memory takes a number of elements.');
  }

  // These forms say all there is to know, so they also serve where the driver tells no types.
  if (typeof written === 'object' && written !== null && !Array.isArray(written)) {
    const form = Object.keys(written).sort().join();
    if (form === 'hex') return rawBytes(written.hex);
    if (form === 'localBytes') return { kind: 'local', bytes: count(written.localBytes) };
    if (form === 'sampler') return inField('sampler', () => sampler(written.sampler));
    if (form === 'type,value' && typeof written.type === 'string') {
      if (builtinLayout(written.type)) return typed(written.type, written.value);
    }
  }

  if (info.kind === 'queue') return { kind: 'queue' };
  if (info.kind === 'sampler') return sampler(written);
  if (info.kind === 'value') return typed(info.typeName, written);
  if (info.kind === 'local') {
    const elementBytes = info.typeName === 'void' ? 1 : layoutOf(info.typeName).bytes;
    return { kind: 'local', bytes: count(written) * elementBytes };
  }
  // OpenCL takes a null pointer as a handle of all zeros.
  if (written === null) return typed('ulong', 0);
  if (info.kind === 'unknown' && !namesMemory(written, scope)) {
    if (!environment.programs) return typed('int', 0);
    const number = scope.literal(written);
    if (typeof number === 'number')
      return typed(Number.isInteger(number) ? 'int' : 'float', number);
    throw inputError(
      "The driver does not tell this argument's type.",
      'Write it as {"type": "float4", "value": [1, 2, 3, 4]}.',
    );
  }
  const wanted = info.kind === 'image' ? 'an image' : 'a buffer';
  if (typeof written !== 'string') throw inputError(`Expected the name of ${wanted}.`);
  const memory = memories.subBuffer(memories.slice(written, scope));
  if (info.kind !== 'unknown' && (memory.kind === 'image') !== (info.kind === 'image')) {
    throw inputError(`The kernel takes ${wanted} here, and "${written}" is not one.`);
  }
  if (memory.kind === 'image' && /^image\w+_t$/.test(info.typeName)) {
    if (info.typeName !== `${memory.type}_t`) {
      throw inputError(
        `The kernel takes an ${info.typeName}, and "${written}" is an ${memory.type}.`,
      );
    }
  }
  return { kind: 'memory', memory: memory.name };
}

export function kernelOperation(step: KernelStep, context: StepContext): KernelOperation {
  const { scope, memories } = context;
  const { program, kernel, args: infos } = signatureOf(step, context);
  const args = inField('args', () =>
    writtenArguments(step, infos, scope).map(([key, written], index) =>
      inField(key, () => argumentOf(infos[index], written, program, context)),
    ),
  );

  function accesses(key: 'reads' | 'writes', excluded: ArgumentInfo['access']): MemoryRange[] {
    const declared = step[key]?.map((text, index) =>
      inField(key, () => inField(index, () => memories.slice(text, scope).range)),
    );
    if (declared) return declared;
    return args.flatMap((arg, index) => {
      const { access } = infos[index];
      const memory = arg.kind === 'memory' && memories.byName.get(arg.memory);
      if (!memory || access === excluded) return [];
      // That a kernel may write through a pointer does not show that it does, or where.
      return [access === 'read-write' ? { ...wholeOf(memory), assumed: true } : wholeOf(memory)];
    });
  }

  const operation: KernelOperation = {
    type: 'kernel',
    name: step.kernel,
    program,
    kernel,
    range: rangeOf(step, scope),
    args,
    reads: accesses('reads', 'write'),
    writes: accesses('writes', 'read'),
  };
  for (const key of ['operations', 'bytes'] as const) {
    const amount = step[key];
    if (amount === undefined) continue;
    operation.work = { ...operation.work, [key]: inField(key, () => scope.number(amount)) };
  }
  return operation;
}
