import { StreamLanguage } from '@codemirror/language';

const STRING = /^"(?:[^"\\]|\\.)*"?/;

/** JSON with comments and trailing commas, which CodeMirror's own JSON grammar does not take. */
export const workloadLanguage = StreamLanguage.define({
  name: 'jsonc',
  languageData: { commentTokens: { line: '//' } },
  startState: () => ({ inComment: false }),
  token(stream, state) {
    if (state.inComment || stream.match('/*')) {
      state.inComment = !stream.match(/^.*?\*\//);
      if (state.inComment) stream.skipToEnd();
      return 'comment';
    }
    if (stream.match(/^\/\/.*/)) return 'comment';
    if (stream.match(STRING)) return stream.match(/^\s*:/, false) ? 'propertyName' : 'string';
    if (stream.match(/^(?:-?\d[\d.eE+-]*|true|false|null)/)) return 'number';
    stream.next();
    return null;
  },
});
