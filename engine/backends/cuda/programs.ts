import type { ProgramInfo, ProgramSpec } from '#core/workload/program/model.ts';
import { parseDiagnostics } from '#system/diagnostics.ts';
import type { Handle } from '../shared/addon.ts';
import { explained } from '../shared/call-failure.ts';
import { ProgramTable } from '../shared/program-table.ts';
import { cudaAddon } from './addon.ts';
import { compile, type Compiled } from './compiler/compile.ts';
import { readContents, type CudaKernel, type ProgramContents } from './compiler/kernels.ts';
import { callError } from './cuda-errors.ts';

export interface Built extends ProgramContents {
  compiled: Compiled;
  info: ProgramInfo;
}

export interface Program extends Built {
  handle: Handle<'program'>;
}

function warningsOn({ info, emptyConstants, file, line }: CudaKernel): string[] {
  return emptyConstants.map(
    (name) =>
      `${file}(${line}): warning: ${info.name} reads the __constant__ ${name}, which holds zeros since no host code runs. Give it an initialiser`,
  );
}

async function build(spec: ProgramSpec, architecture?: string): Promise<Built> {
  const began = performance.now();
  const compiled = await compile(spec, architecture);
  const mainFile = spec.code.kind === 'source' ? spec.code.files[0].path : '';
  const contents = readContents(compiled, mainFile, spec.instances);
  const log = [compiled.log.trim(), ...contents.kernels.flatMap(warningsOn)].join('\n').trim();
  const info: ProgramInfo = {
    name: spec.name,
    kernels: contents.kernels.map((kernel) => kernel.info),
    log,
    diagnostics: parseDiagnostics(log),
    buildNs: Math.round(1e6 * (performance.now() - began)),
    nonUniformWorkGroups: false,
    binary: { bytes: compiled.cubin.length, text: compiled.ptx },
  };
  return { ...contents, compiled, info };
}

/** So that a laptop shows the errors and the arguments of a kernel that a server is to run. */
export async function buildWithoutDevice(spec: ProgramSpec): Promise<ProgramInfo> {
  return (await build(spec)).info;
}

export const ptxImage = (ptx: string): Uint8Array => Buffer.from(`${ptx}\0`);

/** A context's programs, by name. */
export class Programs extends ProgramTable<Program> {
  constructor(
    private readonly context: Handle<'context'>,
    private readonly architecture: string,
  ) {
    super();
  }

  async build(spec: ProgramSpec): Promise<ProgramInfo> {
    const built = await build(spec, this.architecture);
    await this.load(built, built.compiled.cubin);
    return built.info;
  }

  async load(built: Built, image: Uint8Array): Promise<void> {
    const { name } = built.info;
    try {
      this.set(name, { ...built, handle: await cudaAddon().loadModule(this.context, image) });
    } catch (error) {
      throw explained(error, callError, `program "${name}"`);
    }
  }

  /** One that a check has shown to exist. */
  kernel({ program, kernel }: { program: string; kernel: string }): CudaKernel {
    return this.get(program).kernels.filter(({ info }) => info.name === kernel)[0];
  }
}
