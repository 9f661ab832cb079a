import { access, mkdir, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ClscopeError } from '#core/base/errors.ts';
import type { RecordRequest, Route } from '#core/protocol/jobs/record.ts';
import { installation } from '#system/installation/index.ts';
import { findLoader, LOADER_NAME, type Loader } from './find-loader.ts';

export const FOLDER_VARIABLE = 'CLSCOPE_RECORD_FOLDER';

export interface Injection {
  route: Route;
  loader: Loader | null;
  env: NodeJS.ProcessEnv;
}

function joined(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(':');
}

/** Links, because these variables cannot carry the path of an installation with a space or colon. */
async function linkLibraries(folder: string): Promise<{ layer: string; standIn: string }> {
  const standIn = join(dirname(installation.recorder), 'libclscope-loader.so');
  await Promise.all([access(installation.recorder), access(standIn)]).catch(() => {
    throw new ClscopeError({
      kind: 'internal',
      message: `The recorder is missing from ${dirname(standIn)}.`,
      hint: 'Install clscope again; in a checkout, run "npm run build".',
    });
  });
  const links = { layer: join(folder, 'layer.so'), standIn: join(folder, LOADER_NAME) };
  await mkdir(folder);
  await symlink(installation.recorder, links.layer);
  await symlink(standIn, links.standIn);
  await symlink(standIn, join(folder, 'libOpenCL.so'));
  return links;
}

/** The environment in which the program, and all that it starts, writes records into `spool`. */
export async function prepareInjection(
  request: RecordRequest,
  base: NodeJS.ProcessEnv,
  spool: string,
  origin: bigint,
): Promise<Injection> {
  const { layer, standIn } = await linkLibraries(join(spool, 'lib'));
  const loader = await findLoader(request.program, request.folder, base);
  // The layer is named on both routes, for a child that brings a loader of its own.
  const env = {
    ...base,
    OPENCL_LAYERS: joined(base.OPENCL_LAYERS, layer),
    [FOLDER_VARIABLE]: spool,
    CLSCOPE_RECORD_ORIGIN: String(origin),
    CLSCOPE_RECORD_READER: String(process.pid),
    CLSCOPE_RECORD_KERNEL: request.capture?.kernel,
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
      CLSCOPE_RECORD_LAYER: layer,
      // Preloading beats a program's own search path; the folder serves dlopen("libOpenCL.so").
      LD_PRELOAD: joined(standIn, base.LD_PRELOAD),
      LD_LIBRARY_PATH: joined(dirname(standIn), base.LD_LIBRARY_PATH),
      // A program built with AddressSanitizer would otherwise refuse to start.
      ASAN_OPTIONS: joined(base.ASAN_OPTIONS, 'verify_asan_link_order=0'),
    },
  };
}
