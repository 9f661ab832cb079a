import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { isPocl } from '#core/workload/device/choose.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import { ClscopeError, inputError } from '#core/base/errors.ts';
import type { ProgramInfo, ProgramSpec } from '#core/workload/program/model.ts';
import { asWritten } from '#core/workload/program/names.ts';
import { fileError } from '#system/file-errors.ts';
import { addon, PROGRAM_FORMS, type Handle, type NativeBuild } from './addon.ts';
import { readKernel } from './kernel-info.ts';
import { isNvidia } from './nvidia.ts';
import { parseDiagnostics } from '#system/diagnostics.ts';
import { withoutComments } from './layouts/struct-scan.ts';
import { callError, explained, unsupported } from './opencl-errors.ts';
import { gatherSources } from '#system/sources.ts';
import { withCompilerInput } from '#system/compiler-input.ts';

export interface Program {
  spec: ProgramSpec;
  handle: Handle<'program'>;
  info: ProgramInfo;
  /** Its files and their headers as one text; empty for SPIR-V and binaries. */
  text: string;
  enqueuesKernels: boolean;
  /** The driver's own name for each kernel. */
  driverNames: Map<string, string>;
}

const BUILD_PROGRAM_FAILURE = -11;
const SPIRV_MAGIC = 0x07230203;

function buildFailure(spec: ProgramSpec, { status, log }: NativeBuild): ClscopeError {
  const diagnostics = parseDiagnostics(log);
  const first = diagnostics.find(({ severity }) => severity === 'error');
  const file = basename(spec.code.kind === 'source' ? spec.code.files[0].path : spec.code.path);
  const evidence = { detail: log.trim() || undefined, diagnostics };
  if (status !== BUILD_PROGRAM_FAILURE) {
    const { failure } = callError({ call: 'clBuildProgram', status }, file, 'build');
    return new ClscopeError({ ...failure, ...evidence });
  }
  const message = first
    ? `The build failed at line ${first.line} of ${basename(first.file)}: ${first.message}.`
    : `The build of ${file} failed.`;
  return new ClscopeError({ kind: 'build', message, ...evidence });
}

function allowsNonUniformGroups({ code, options }: ProgramSpec, devices: DeviceInfo[]): boolean {
  const languageAllows = code.kind !== 'source' || /-cl-std=(CL[23]|CLC\+\+)/i.test(options);
  return (
    languageAllows &&
    !options.includes('-cl-uniform-work-group-size') &&
    devices.every((device) => device.nonUniformWorkGroups)
  );
}

function enqueuesKernels(text: string): boolean {
  return /\benqueue_kernel\s*\(/.test(withoutComments(text));
}

function asText(binary: Uint8Array): string | null {
  const text = Buffer.from(binary).toString('latin1').replace(/\0+$/, '');
  return /^[\t\n\r -~]+$/.test(text) ? text : null;
}

/** A context's programs, by name. */
export class Programs {
  private readonly byName = new Map<string, Program>();

  constructor(
    private readonly context: Handle<'context'>,
    private readonly devices: DeviceInfo[],
  ) {}

  get(name: string): Program {
    const program = this.byName.get(name);
    if (!program) throw inputError(`There is no program named "${name}".`);
    return program;
  }

  async build(spec: ProgramSpec): Promise<ProgramInfo> {
    const { built, text } = await this.compileAny(spec);
    if (built.status !== 0) {
      addon().release(built.handle);
      this.checkOnDeviceQueue(text);
      throw buildFailure(spec, built);
    }
    this.release(spec.name);
    const info: ProgramInfo = {
      name: spec.name,
      kernels: built.kernels.map((kernel) => readKernel(kernel, built.log, this.devices[0])),
      log: built.log.trim(),
      diagnostics: parseDiagnostics(built.log),
      buildNs: built.buildNs,
      nonUniformWorkGroups: allowsNonUniformGroups(spec, this.devices),
      binary: await this.describeBinary(built.handle),
    };
    this.byName.set(spec.name, {
      spec,
      handle: built.handle,
      info,
      text,
      enqueuesKernels: enqueuesKernels(text),
      driverNames: new Map(built.kernels.map(({ name }) => [asWritten(name), name])),
    });
    return info;
  }

  async binaryOf(name: string): Promise<Uint8Array> {
    try {
      return await addon().programBinary(this.get(name).handle);
    } catch (error) {
      throw explained(error, `program "${name}"`);
    }
  }

  release(name: string): void {
    const program = this.byName.get(name);
    if (program) addon().release(program.handle);
    this.byName.delete(name);
  }

  releaseAll(): void {
    for (const name of this.byName.keys()) this.release(name);
  }

  /** Asked for its binary, PoCL compiles every kernel a second time, which can take seconds. */
  private async describeBinary(program: Handle<'program'>): Promise<ProgramInfo['binary']> {
    const binary = isPocl(this.devices[0])
      ? null
      : await addon()
          .programBinary(program)
          .catch(() => null);
    return { bytes: binary && binary.length, text: binary && asText(binary) };
  }

  private checkOnDeviceQueue(text: string): void {
    const lacking = this.devices.find((device) => !device.onDeviceQueue);
    if (!lacking || !enqueuesKernels(text)) return;
    throw unsupported(
      `This program enqueues kernels from kernels, and ${lacking.name} has no on-device queue.`,
      'Choose a device that has one, such as Intel’s CPU runtime.',
    );
  }

  private async compile(
    { name, code }: ProgramSpec,
    bytes: Uint8Array,
    options: string,
  ): Promise<NativeBuild> {
    const verbose = isNvidia(this.devices[0]) && '-cl-nv-verbose';
    const all = [options.trim(), '-cl-kernel-arg-info', verbose].filter(Boolean);
    try {
      return await addon().buildProgram(
        this.context,
        PROGRAM_FORMS.indexOf(code.kind),
        bytes,
        all.join(' '),
      );
    } catch (error) {
      throw explained(error, `program "${name}"`);
    }
  }

  private async compileAny(spec: ProgramSpec): Promise<{ built: NativeBuild; text: string }> {
    const { code, options } = spec;
    if (code.kind !== 'source') {
      return { built: await this.compile(spec, await this.readCompiled(code), options), text: '' };
    }
    const sources = gatherSources(code.files, options, spec.edits);
    const text = [...sources.headers, ...sources.files].map((file) => file.text).join('\n');
    // Rusticl’s compiler aborts on such a program. Behind an #if, only the compiler can tell.
    if (!/#\s*if/.test(text)) this.checkOnDeviceQueue(text);
    return withCompilerInput(sources, async (input) => {
      const built = await this.compile(spec, Buffer.from(input.text), input.options);
      return { built: { ...built, log: input.restorePaths(built.log) }, text };
    });
  }

  private async readCompiled(code: {
    kind: 'spirv' | 'binary';
    path: string;
  }): Promise<Uint8Array> {
    const bytes = await readFile(code.path).catch((error: unknown) => {
      throw fileError(error, 'read', code.path);
    });
    if (bytes.length < 4) throw inputError(`${code.path} is too short to be a program.`);
    if (code.kind === 'binary') return bytes;
    if (bytes.readUint32LE(0) !== SPIRV_MAGIC)
      throw inputError(`${code.path} is not a SPIR-V module.`);
    const lacking = this.devices.find((device) => !device.spirv);
    if (lacking)
      throw unsupported(
        `${lacking.name} does not take SPIR-V.`,
        'Open the OpenCL C source, or choose another device.',
      );
    return bytes;
  }
}
