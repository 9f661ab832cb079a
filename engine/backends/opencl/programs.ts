import { readFile } from 'node:fs/promises';
import { isPocl } from '#core/workload/device/choose.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import { ClscopeError, inputError, unsupported } from '#core/base/errors.ts';
import type { ProgramInfo, ProgramSpec } from '#core/workload/program/model.ts';
import { asWritten } from '#core/workload/program/names.ts';
import { fileError } from '#system/file-errors.ts';
import { addon, type Handle } from '../shared/addon.ts';
import { explained } from '../shared/call-failure.ts';
import { buildFailure, mainFileOf, ProgramTable } from '../shared/program-table.ts';
import { openClAddon, PROGRAM_FORMS, type NativeBuild } from './addon.ts';
import { readKernel } from './kernel-info.ts';
import { isNvidiaOpenCl } from '../shared/nvidia.ts';
import { parseDiagnostics } from '#system/diagnostics.ts';
import { withoutComments } from './layouts/struct-scan.ts';
import { callError } from './opencl-errors.ts';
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
  /** Puts the user's own paths back into what the compiler wrote. */
  restorePaths: (text: string) => string;
}

const BUILD_PROGRAM_FAILURE = -11;
const SPIRV_MAGIC = 0x07230203;

function failureOf(spec: ProgramSpec, { status, log }: NativeBuild): ClscopeError {
  const { failure } = buildFailure(spec, log);
  if (status === BUILD_PROGRAM_FAILURE) return new ClscopeError(failure);
  const refusal = callError({ call: 'clBuildProgram', status }, mainFileOf(spec), 'build');
  return new ClscopeError({ ...failure, ...refusal.failure });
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
export class Programs extends ProgramTable<Program> {
  constructor(
    private readonly context: Handle<'context'>,
    private readonly devices: DeviceInfo[],
  ) {
    super();
  }

  async build(spec: ProgramSpec): Promise<ProgramInfo> {
    const { built, text, restorePaths } = await this.compileAny(spec);
    if (built.status !== 0) {
      addon().release(built.handle);
      this.checkOnDeviceQueue(text);
      throw failureOf(spec, built);
    }
    const info: ProgramInfo = {
      name: spec.name,
      kernels: built.kernels.map((kernel) => readKernel(kernel, built.log, this.devices[0])),
      log: built.log.trim(),
      diagnostics: parseDiagnostics(built.log),
      buildNs: built.buildNs,
      nonUniformWorkGroups: allowsNonUniformGroups(spec, this.devices),
      binary: await this.describeBinary(built.handle),
    };
    this.set(spec.name, {
      spec,
      handle: built.handle,
      info,
      text,
      restorePaths,
      enqueuesKernels: enqueuesKernels(text),
      driverNames: new Map(built.kernels.map(({ name }) => [asWritten(name), name])),
    });
    return info;
  }

  async binaryOf(name: string): Promise<Uint8Array> {
    try {
      return await openClAddon().programBinary(this.get(name).handle);
    } catch (error) {
      throw explained(error, callError, `program "${name}"`);
    }
  }

  /** Asked for its binary, PoCL compiles every kernel a second time, which can take seconds. */
  private async describeBinary(program: Handle<'program'>): Promise<ProgramInfo['binary']> {
    const binary = isPocl(this.devices[0])
      ? null
      : await openClAddon()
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
    const verbose = isNvidiaOpenCl(this.devices[0]) && '-cl-nv-verbose';
    const all = [options.trim(), '-cl-kernel-arg-info', verbose].filter(Boolean);
    try {
      return await openClAddon().buildProgram(
        this.context,
        PROGRAM_FORMS.indexOf(code.kind),
        bytes,
        all.join(' '),
      );
    } catch (error) {
      throw explained(error, callError, `program "${name}"`);
    }
  }

  private async compileAny(
    spec: ProgramSpec,
  ): Promise<{ built: NativeBuild } & Pick<Program, 'text' | 'restorePaths'>> {
    const { code, options } = spec;
    if (code.kind !== 'source') {
      return {
        built: await this.compile(spec, await this.readCompiled(code), options),
        text: '',
        restorePaths: String,
      };
    }
    const sources = gatherSources(code.files, options, spec.edits);
    const text = [...sources.headers, ...sources.files].map((file) => file.text).join('\n');
    // Rusticl’s compiler aborts on such a program. Behind an #if, only the compiler can tell.
    if (!/#\s*if/.test(text)) this.checkOnDeviceQueue(text);
    return withCompilerInput(sources, async ({ restorePaths, ...input }) => {
      const built = await this.compile(spec, Buffer.from(input.text), input.options);
      return { built: { ...built, log: restorePaths(built.log) }, text, restorePaths };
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
