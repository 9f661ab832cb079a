import { cpp } from '@codemirror/lang-cpp';
import { syntaxTree } from '@codemirror/language';
import { Prec, type Extension } from '@codemirror/state';
import { Decoration, MatchDecorator, ViewPlugin, type ViewUpdate } from '@codemirror/view';
import { OPENCL_WORD } from '../../ui/code/colors.ts';

const matcher = new MatchDecorator({
  regexp: new RegExp(OPENCL_WORD),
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
