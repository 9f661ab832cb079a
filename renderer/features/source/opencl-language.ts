import { cpp } from '@codemirror/lang-cpp';
import { syntaxTree } from '@codemirror/language';
import { Prec, type Extension } from '@codemirror/state';
import { Decoration, MatchDecorator, ViewPlugin, type ViewUpdate } from '@codemirror/view';

/** What OpenCL C adds to the words that the C++ grammar knows. */
const WORDS = {
  keyword:
    /(?:__)?(?:kernel|global|local|constant|private|generic|read_only|write_only|read_write|restrict)|const|pipe/,
  type: /(?:u?(?:char|short|int|long)|half|float|double)(?:2|3|4|8|16)?|void|bool|image[123]d\w*_t|(?:size|ptrdiff|u?intptr|sampler|event|clk_event|queue|ndrange)_t/,
  constant: /(?:CLK|FLT|DBL|M)_[A-Z0-9_]+|INFINITY|NAN|MAXFLOAT/,
};

const alternatives = Object.entries(WORDS).map(([kind, { source }]) => `(?<${kind}>${source})`);

const matcher = new MatchDecorator({
  regexp: new RegExp(`\\b(?:${alternatives.join('|')})\\b`, 'g'),
  decoration({ groups = {} }, view, position) {
    if (/Comment|String/.test(syntaxTree(view.state).resolveInner(position, 1).name)) return null;
    const kind = Object.keys(groups).find((name) => groups[name]);
    return Decoration.mark({ class: `cm-opencl-${kind}` });
  },
});

const openclWords = ViewPlugin.define(
  (view) => ({
    marks: matcher.createDeco(view),
    // Opening a comment changes the meaning of text that was not touched, so match all in sight.
    update({ state, startState, viewportChanged }: ViewUpdate) {
      if (viewportChanged || syntaxTree(state) !== syntaxTree(startState)) {
        this.marks = matcher.createDeco(view);
      }
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

export const openclLanguage: Extension = [cpp(), Prec.highest(openclWords)];
