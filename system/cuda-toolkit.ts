/** Finds the parts of NVIDIA's toolkit. Each is optional, and they may come from several places. */
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { machine } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

type Environment = Partial<Record<string, string>>;

const LIBRARY_FOLDERS = ['lib64', 'lib', 'extras/CUPTI/lib64', `lib/${machine()}-linux-gnu`];
const NSIGHT_HOME = '/opt/nvidia/nsight-compute';

/** The highest version first. */
function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  } catch {
    return [];
  }
}

const foldersIn = (list = ''): string[] => list.split(delimiter).filter(Boolean);

/** CLSCOPE_CUDA names the only one to use. */
function rootsIn(env: Environment): string[] {
  if (env.CLSCOPE_CUDA) return [env.CLSCOPE_CUDA];
  const onPath = foldersIn(env.PATH).filter((folder) => existsSync(join(folder, 'nvcc')));
  const named = [env.CUDA_HOME, env.CUDA_PATH, ...onPath.map(dirname), env.CONDA_PREFIX];
  return [...named.flatMap((root) => root || []), '/usr/local/cuda', '/opt/cuda', '/usr'];
}

/** nvcc finds its own parts beside itself, so a link is followed. */
export function findCudaProgram(
  name: 'nvcc' | 'ncu',
  env: Environment = process.env,
): string | null {
  const elsewhere = env.CLSCOPE_CUDA
    ? []
    : [...foldersIn(env.PATH), ...namesIn(NSIGHT_HOME).map((each) => join(NSIGHT_HOME, each))];
  const folders = [...rootsIn(env).map((root) => join(root, 'bin')), ...elsewhere];
  const path = folders.map((folder) => join(folder, name)).find(existsSync);
  return path ? realpathSync(path) : null;
}

export function findCudaLibrary(
  name: 'cupti' | 'nvrtc',
  env: Environment = process.env,
): string | null {
  const folders = [
    ...rootsIn(env).flatMap((root) => LIBRARY_FOLDERS.map((folder) => join(root, folder))),
    ...(env.CLSCOPE_CUDA ? [] : foldersIn(env.LD_LIBRARY_PATH)),
  ];
  const pattern = new RegExp(String.raw`^lib${name}\.so(\.\d+)+$`);
  for (const folder of folders) {
    const found = namesIn(folder).find((file) => pattern.test(file));
    if (found) return join(folder, found);
  }
  return null;
}

/** For NVRTC, which knows of none. */
export function findCudaHeaders(): string[] {
  const folders = rootsIn(process.env).map((root) => join(root, 'include'));
  const own = folders.find((folder) => existsSync(join(folder, 'cuda_fp16.h')));
  return own ? [own, join(own, 'cccl')] : [];
}
