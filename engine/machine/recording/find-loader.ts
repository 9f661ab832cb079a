import { execFile } from 'node:child_process';
import { constants } from 'node:fs';
import { access, readFile, stat } from 'node:fs/promises';
import { delimiter, resolve } from 'node:path';

export const LOADER_NAME = 'libOpenCL.so.1';
const LOADER_LINE =
  /^\s*(?:libOpenCL\.so\S* => (.+)|(.*\/lib(?:OpenCL|clscope-loader)\.so[.\d]*)) \(0x/m;
const LDD_TIMEOUT_MS = 10_000;

export interface Loader {
  path: string;
  supportsLayers: boolean;
}

async function isExecutable(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return false;
  }
}

async function locate(name: string, folder: string, env: NodeJS.ProcessEnv): Promise<string[]> {
  const places = name.includes('/') ? [''] : (env.PATH ?? '').split(delimiter);
  for (const place of places) {
    const path = resolve(folder, place, name);
    if (await isExecutable(path)) return [path];
  }
  return [];
}

function loaderListedFor(
  executable: string,
  cwd: string,
  env: NodeJS.ProcessEnv,
): Promise<string | null> {
  return new Promise((settle) => {
    execFile('ldd', [executable], { cwd, env, timeout: LDD_TIMEOUT_MS }, (_error, listing) => {
      const match = LOADER_LINE.exec(listing);
      settle(match ? resolve(cwd, match[1] ?? match[2]) : null);
    });
  });
}

/** Asks the dynamic linker which loader the program will get. Null where it will get none. */
export async function findLoader(
  program: string,
  folder: string,
  env: NodeJS.ProcessEnv,
): Promise<Loader | null> {
  // A library preloaded by name is searched for just as the program's dlopen would search.
  const preloading = { ...env, LD_PRELOAD: `${env.LD_PRELOAD ?? ''} ${LOADER_NAME}` };
  let path: string | null = null;
  for (const executable of await locate(program, folder, env)) {
    path = await loaderListedFor(executable, folder, env);
    path ??= await loaderListedFor(executable, folder, preloading);
  }
  // A script has no search path of its own.
  path ??= await loaderListedFor('/bin/sh', folder, preloading);
  if (path === null) return null;
  // Every loader with layers reads this variable, so it holds the name.
  return { path, supportsLayers: (await readFile(path)).includes('OPENCL_LAYERS') };
}
