import { inputError } from '#core/base/errors.ts';
import { preprocessorOptions } from '#system/compiler-input.ts';

export interface CompilerOptions {
  /** `#define` and `#undef` lines. nvcc would pass their text through a shell. */
  prelude: string;
  words: string[];
}

const SWITCH =
  /^(-O[0-3]|-[Gw]|--?(use_fast_math|lineinfo|restrict|extra-device-vectorization|expt-relaxed-constexpr|(expt-)?extended-lambda))$/;
const SETTING =
  /(?<=^|\s)--?(std|maxrregcount|fmad|ftz|prec-div|prec-sqrt|rdc|arch|Xptxas)[=\s]\s*([\w+,=.-]+)(?=\s|$)/g;
/** So that one set of options serves both sides of a comparison. */
const FROM_OPENCL: Partial<Record<string, string>> = { '-cl-fast-relaxed-math': '--use_fast_math' };

/** A file is built as soon as it is opened, so no option may make nvcc run a program or write a file. */
export function readOptions(options: string): CompilerOptions {
  const { words: own, others } = preprocessorOptions(options);
  const settings = Array.from(others.matchAll(SETTING), ([, name, value]) => `-${name}=${value}`);
  const switches = (others.replace(SETTING, '').match(/\S+/g) ?? []).map(
    (word) => FROM_OPENCL[word] ?? word,
  );
  const stray = switches.find((word) => !SWITCH.test(word));
  if (stray !== undefined) {
    throw inputError(
      `The build option ${stray} is not one that clscope passes to CUDA’s compiler.`,
      'It passes -D, -U, -I, -O, -G, -w, -std, -arch, -rdc, -Xptxas, --use_fast_math, --fmad, --ftz, --prec-div, --prec-sqrt, --maxrregcount, --restrict, --extra-device-vectorization, --expt-relaxed-constexpr and --extended-lambda.',
    );
  }
  const prelude = own.flatMap((word) => {
    const [, flag, name, value = '1'] = /^-([DU])([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (!flag) return [];
    return flag === 'D' ? `#define ${name} ${value}\n` : `#undef ${name}\n`;
  });
  const folders = own.filter((word) => word.startsWith('-I'));
  return { prelude: prelude.join(''), words: [...settings, ...switches, ...folders] };
}
