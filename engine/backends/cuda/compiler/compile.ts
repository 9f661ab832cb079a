import { statSync } from 'node:fs';
import { inputError, unsupported } from '#core/base/errors.ts';
import type { ProgramSpec } from '#core/workload/program/model.ts';
import { withCompilerInput } from '#system/compiler-input.ts';
import { KeptAnswer } from '#system/kept-answers.ts';
import { COMPUTED_INCLUDE, gatherSources } from '#system/sources.ts';
import { buildFailure } from '../../shared/program-table.ts';
import { findCompiler, type Products } from './compilers.ts';
import { readOptions } from './options.ts';
import { instanceHolder, userFilesOf, type UserFiles } from './ptx.ts';

export interface Compiled extends Products {
  log: string;
  files: UserFiles;
}

/** The oldest that every toolkit since CUDA 10 builds for, and CUDA 13 still does. */
const WITHOUT_A_DEVICE = 'sm_75';

/**
 * Taking a template's address builds it, and the PTX then tells which symbol that name stands for.
 * The address keeps its type, since NVRTC 13 does not take a cast one for a constant.
 */
function instanceLines(instances: string[]): string {
  const lines = instances.map((name, at) => {
    if (/[;{}#\n]/.test(name)) throw inputError(`"${name}" is not the name of a kernel.`);
    return `__device__ decltype(&${name}) ${instanceHolder(at)} = &${name};\n`;
  });
  return lines.length > 0 ? `#line 1 "the kernel's name"\n${lines.join('')}` : '';
}

/** nvcc takes a second or more over any file, so what it made is kept. */
export async function compile(
  spec: ProgramSpec,
  architecture = WITHOUT_A_DEVICE,
): Promise<Compiled> {
  const { code, options, edits, instances = [] } = spec;
  if (code.kind !== 'source') throw unsupported('A CUDA program must be given as source.');
  const compiler = findCompiler();
  const sources = gatherSources(code.files, options, edits);
  const texts = [...sources.files, ...sources.headers];
  const question = [
    compiler.path,
    statSync(compiler.path).ctimeMs,
    architecture,
    options,
    instances,
    texts,
  ];
  const isKnowable = !texts.some(({ text }) => COMPUTED_INCLUDE.test(text));
  const kept = isKnowable ? new KeptAnswer<Compiled>('cuda-builds', question) : undefined;
  return (
    kept?.read() ??
    withCompilerInput(sources, async ({ restorePaths, ...input }) => {
      const { prelude, words } = readOptions(input.options);
      if (!words.some((word) => word.startsWith('-arch'))) words.push(`-arch=${architecture}`);
      const { log, products } = await compiler.compile(
        prelude + input.text + instanceLines(instances),
        words,
      );
      if (!products) throw buildFailure(spec, restorePaths(log), compiler.hint);
      const files = userFilesOf(products.ptx + products.debugPtx, texts, restorePaths);
      const compiled = { ...products, files, log: restorePaths(log) };
      return kept?.keep(compiled) ?? compiled;
    })
  );
}
