import { access, mkdir, readFile, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ClscopeError } from '#core/base/errors.ts';
import { recordedPart } from '#core/capture/recorder/part.ts';
import type { RecordRequest, Route } from '#core/protocol/jobs/record.ts';
import { involvesRanks } from '#core/ranks/launchers.ts';
import { findCudaLibrary } from '#system/cuda-toolkit.ts';
import { installation } from '#system/installation/index.ts';
import { captureEnvironment } from './capture/environment.ts';
import { findLoader, LOADER_NAME, type Loader } from './find-loader.ts';
import { pidNamespace, suitsLinker, type Folders } from './folders.ts';

export const FOLDER_VARIABLE = 'CLSCOPE_RECORD_FOLDER';

export interface Injection {
  route: Route;
  loader: Loader | null;
  env: NodeJS.ProcessEnv;
}

function joined(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(':');
}

function preloading(library: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return {
    LD_PRELOAD: joined(library, env.LD_PRELOAD),
    // A program built with AddressSanitizer would otherwise refuse to start.
    ASAN_OPTIONS: joined(env.ASAN_OPTIONS, 'verify_asan_link_order=0'),
  };
}

/**
 * Gives the paths for the program's environment. A link serves only where the library's own path
 * cannot: the linker would complain of it in a child that outlives the recording.
 */
async function linkLibraries(folder: string): Promise<Record<'layer' | 'standIn' | 'mpi', string>> {
  const standIn = join(dirname(installation.recorder), 'libclscope-loader.so');
  const mpi = join(dirname(installation.recorder), 'libclscope-mpi.so');
  await Promise.all([access(installation.recorder), access(standIn), access(mpi)]).catch(() => {
    throw new ClscopeError({
      kind: 'internal',
      message: `The recorder is missing from ${dirname(standIn)}.`,
      hint: 'Install clscope again; in a checkout, run "npm run build".',
    });
  });
  const links = {
    layer: join(folder, 'layer.so'),
    standIn: join(folder, LOADER_NAME),
    mpi: join(folder, 'mpi.so'),
  };
  await mkdir(folder);
  await symlink(installation.recorder, links.layer);
  await symlink(standIn, links.standIn);
  await symlink(standIn, join(folder, 'libOpenCL.so'));
  await symlink(mpi, links.mpi);
  return suitsLinker(standIn) ? { layer: installation.recorder, standIn, mpi } : links;
}

/** The origin is the program's start, so it is added last. */
export function withOrigin({ env }: Injection, origin: bigint): NodeJS.ProcessEnv {
  return { ...env, CLSCOPE_RECORD_ORIGIN: String(origin) };
}

/** The environment in which the program, and all that it starts, writes records into the spool. */
export async function prepareInjection(
  request: RecordRequest,
  base: NodeJS.ProcessEnv,
  { spool, links }: Folders,
): Promise<Injection> {
  const libraries = join(links, 'lib');
  const { layer, standIn, mpi } = await linkLibraries(libraries);
  const loader = await findLoader(request.program, request.folder, base);
  const { from, until } = recordedPart(request);
  // The layer is named on both routes, for a child that brings a loader of its own.
  const env = {
    ...base,
    ...(involvesRanks([request.program, ...request.args], base) && preloading(mpi, base)),
    OPENCL_LAYERS: joined(base.OPENCL_LAYERS, layer),
    [FOLDER_VARIABLE]: spool,
    CLSCOPE_RECORD_FROM: String(from),
    CLSCOPE_RECORD_UNTIL: until?.toString(),
    CLSCOPE_RECORD_NO_STACKS: request.stacks === false ? '1' : undefined,
    // NVTX and CUDA each serve one tool, and another that the user named keeps it.
    NVTX_INJECTION64_PATH: base.NVTX_INJECTION64_PATH || layer,
    CUDA_INJECTION64_PATH: base.CUDA_INJECTION64_PATH || layer,
    CLSCOPE_RECORD_CUPTI: findCudaLibrary('cupti') ?? undefined,
    CLSCOPE_RECORD_TIME_OFFSETS: await readFile('/proc/self/timens_offsets', 'utf8').catch(
      () => '',
    ),
    CLSCOPE_RECORD_READER: String(process.pid),
    CLSCOPE_RECORD_NAMESPACE: await pidNamespace(),
    CLSCOPE_RECORD_LAYER: layer,
    ...captureEnvironment(request.capture),
  };
  const route = request.route ?? (loader?.supportsLayers ? 'layer' : 'loader');
  if (!loader || route === 'layer') return { route: 'layer', loader, env };

  return {
    route,
    loader,
    env: {
      ...env,
      // Under another recording, the loader that was found is that one's stand-in.
      CLSCOPE_RECORD_LOADER: base.CLSCOPE_RECORD_LOADER ?? loader.path,
      // Preloading beats a program's own search path; the folder serves dlopen("libOpenCL.so").
      ...preloading(standIn, env),
      LD_LIBRARY_PATH: joined(libraries, base.LD_LIBRARY_PATH),
    },
  };
}
