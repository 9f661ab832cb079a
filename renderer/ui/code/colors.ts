/** The colours of source text, in the editor and wherever else it is shown. */
import { tags } from '@lezer/highlight';

export const SYNTAX_COLORS = [
  { tag: [tags.keyword, tags.processingInstruction], color: 'var(--code-keyword)' },
  { tag: [tags.standard(tags.typeName), tags.propertyName], color: 'var(--code-type)' },
  {
    tag: [tags.function(tags.variableName), tags.function(tags.definition(tags.variableName))],
    color: 'var(--code-function)',
  },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--code-number)' },
  { tag: [tags.string, tags.character], color: 'var(--code-string)' },
  { tag: tags.comment, color: 'var(--code-comment)' },
];

/** What OpenCL C and CUDA add to the words that the C++ grammar knows. */
const WORDS = {
  keyword:
    /(?:__)?(?:kernel|global|local|constant|private|generic|read_only|write_only|read_write|restrict)|const|pipe|__(?:global|device|host|shared|constant|restrict|forceinline|launch_bounds)__/,
  type: /(?:u?(?:char|short|int|long)|half|float|double)(?:2|3|4|8|16)?|void|bool|dim3|image[123]d\w*_t|(?:size|ptrdiff|u?intptr|sampler|event|clk_event|queue|ndrange)_t/,
  constant:
    /(?:CLK|FLT|DBL|M)_[A-Z0-9_]+|INFINITY|NAN|MAXFLOAT|threadIdx|blockIdx|blockDim|gridDim|warpSize/,
};

const alternatives = Object.entries(WORDS).map(([kind, { source }]) => `(?<${kind}>${source})`);

/** The group that matches is named for the word's kind. */
export const OPENCL_WORD = new RegExp(`\\b(?:${alternatives.join('|')})\\b`, 'g');

export const WORD_COLORS: Record<string, string> = {
  keyword: 'var(--code-keyword)',
  type: 'var(--code-type)',
  constant: 'var(--code-number)',
};
