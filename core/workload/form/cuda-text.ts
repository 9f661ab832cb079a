/** A CUDA kernel in OpenCL's words, which is how the guesses read a source. It need not compile. */
import type { KernelInfo } from '../program/model.ts';
import { plainNameOf } from '../program/names.ts';
import { splitOutsideParentheses } from '../file/expression-syntax.ts';

const FUNCTIONS: Record<string, string> = {
  threadIdx: 'get_local_id',
  blockIdx: 'get_group_id',
  blockDim: 'get_local_size',
  gridDim: 'get_num_groups',
};

const BLOCK_START = String.raw`(?:blockIdx\.([xyz])\s*\*\s*(?:\(\w+\)\s*)?blockDim\.[xyz]|blockDim\.([xyz])\s*\*\s*(?:\(\w+\)\s*)?blockIdx\.[xyz])`;
const GLOBAL_ID = new RegExp(
  String.raw`${BLOCK_START}\s*\+\s*threadIdx\.[xyz]|threadIdx\.[xyz]\s*\+\s*${BLOCK_START}`,
  'g',
);

const axisOf = (letter: string): number => 'xyz'.indexOf(letter);

/** The template's parameters, with the values that the kernel's name gives them. */
function templateValues(source: string, name: string): string {
  const values = splitOutsideParentheses(/<(.*)>/.exec(name)?.[1] ?? '', ',');
  const declaration = new RegExp(
    String.raw`template\s*<([^<>;{]*)>[^;{]*?\b${plainNameOf(name)}\s*\(`,
  );
  const parameters = declaration.exec(source)?.[1].split(',') ?? [];
  return parameters
    .map(
      (parameter, at) =>
        `#define ${/(\w+)\s*(?:=|$)/.exec(parameter)?.[1]} ${values.at(at) ?? ''}\n`,
    )
    .join('');
}

export function inOpenClWords(source: string, { name, args }: KernelInfo): string {
  const isArgument = (word: string): boolean => args.some((arg) => arg.name === word);
  const text = source
    .replace(/\b__launch_bounds__\s*\([^{;]*?\)(?=\s*\w)/g, '')
    .replace(
      /\b(?:constexpr|const)\s+(?:unsigned|int|size_t|unsigned int)\s+([A-Z][A-Z_\d]*)\s*=([^;\n]+);/g,
      '\n#define $1 ($2)\n',
    )
    .replace(
      GLOBAL_ID,
      (_, ...letters: (string | undefined)[]) =>
        `get_global_id(${axisOf(letters.slice(0, 4).join(''))})`,
    )
    .replace(
      /\b(threadIdx|blockIdx|blockDim|gridDim)\.([xyz])/g,
      (_, word: string, letter: string) => `${FUNCTIONS[word]}(${axisOf(letter)})`,
    )
    .replace(/\b\w+(?:\.\w+)+/g, (path) =>
      isArgument(path.replaceAll('.', '_')) ? path.replaceAll('.', '_') : path,
    )
    .replace(/\b__shared__\b/g, 'local')
    .replace(/\b__syncthreads\b/g, 'barrier')
    .replace(/\batomic(?=[A-Z])/g, 'atomic_');
  return templateValues(text, name) + text;
}
