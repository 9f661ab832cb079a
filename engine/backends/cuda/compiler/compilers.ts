/** The two ways to compile CUDA: nvcc, and NVRTC where there is only that. */
import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unsupported } from '#core/base/errors.ts';
import { makePlainScratchFolder } from '#system/compiler-input.ts';
import { findCudaHeaders, findCudaLibrary, findCudaProgram } from '#system/cuda-toolkit.ts';
import { cudaAddon } from '../addon.ts';
import { NO_COMPILER } from '../devices.ts';

export interface Products {
  cubin: Uint8Array;
  ptx: string;
  /** Of a second build, whose debug information names the arguments and lays out their types. */
  debugPtx: string;
}

export interface Compiler {
  path: string;
  /** What to add to a failure. */
  hint?: string;
  /** Without `products`, the build failed. */
  compile(text: string, words: string[]): Promise<{ log: string; products?: Products }>;
}

const SEPARATELY = '-rdc=true';

function nvcc(path: string): Compiler {
  async function inFolder(folder: string, words: string[]): ReturnType<Compiler['compile']> {
    const run = (...all: string[]) =>
      new Promise<{ ok: boolean; log: string }>((resolve) => {
        const env = { ...process.env, TMPDIR: folder };
        execFile(path, all, { cwd: folder, env, maxBuffer: Infinity }, (error, output, errors) =>
          resolve({ ok: !error, log: output + errors || (error?.message ?? '') }),
        );
      });
    const [plain, debug] = await Promise.all([
      run(...words, '-cubin', '-lineinfo', '-Xptxas=-v', '--keep', 'input.cu'),
      run(...words, '-ptx', '-G', '-o', 'debug.ptx', 'input.cu'),
    ]);
    const isSeparate = words.includes(SEPARATELY);
    // A kernel that launches kernels needs the device's runtime linked in.
    if (!isSeparate && plain.log.includes('requires separate compilation'))
      return inFolder(folder, [...words, SEPARATELY]);
    if (!plain.ok) return { log: plain.log };
    const architecture = words.filter((word) => word.startsWith('-arch'));
    const linked =
      isSeparate &&
      (await run(...architecture, '-dlink', '-cubin', '-o', 'linked.cubin', 'input.cubin'));
    if (linked && !linked.ok) return { log: linked.log };
    const products = {
      cubin: await readFile(join(folder, linked ? 'linked.cubin' : 'input.cubin')),
      ptx: await readFile(join(folder, 'input.ptx'), 'utf8'),
      debugPtx: debug.ok ? await readFile(join(folder, 'debug.ptx'), 'utf8') : '',
    };
    return { log: plain.log, products };
  }

  return {
    path,
    async compile(text, words) {
      const folder = makePlainScratchFolder();
      try {
        await writeFile(join(folder, 'input.cu'), text);
        return await inFolder(folder, words);
      } finally {
        rmSync(folder, { recursive: true, force: true });
      }
    },
  };
}

function nvrtc(path: string): Compiler {
  return {
    path,
    hint: 'nvcc was not found, and NVRTC takes device code alone: no main, no header of the host’s, and no kernel that launches kernels. Install the CUDA toolkit, or set CUDA_HOME to its folder.',
    async compile(text, given) {
      const words = [
        ...given.filter((word) => !/^-O|expt-relaxed|extended-lambda/.test(word)),
        ...findCudaHeaders().map((folder) => `-I${folder}`),
      ];
      const [{ succeeded, log, cubin, ptx }, debug] = await Promise.all([
        cudaAddon().compile(path, text, [...words, '-lineinfo', '-Xptxas=-v']),
        cudaAddon().compile(path, text, [...words, '-G']),
      ]);
      return { log, products: succeeded ? { cubin, ptx, debugPtx: debug.ptx } : undefined };
    },
  };
}

export function findCompiler(): Compiler {
  const program = findCudaProgram('nvcc');
  if (program) return nvcc(program);
  const library = findCudaLibrary('nvrtc');
  if (library) return nvrtc(library);
  throw unsupported(NO_COMPILER.message, NO_COMPILER.fix);
}
