import { cppLanguage } from '@codemirror/lang-cpp';
import { highlightCode, tagHighlighter } from '@lezer/highlight';
import { OPENCL_WORD, SYNTAX_COLORS, WORD_COLORS } from './colors.ts';

export interface Token {
  text: string;
  color: string | undefined;
}

const highlighter = tagHighlighter(SYNTAX_COLORS.map(({ tag, color }) => ({ tag, class: color })));

function withOpenclWords(text: string, color: string | undefined): Token[] {
  if (/comment|string/.test(color ?? '')) return [{ text, color }];
  const tokens: Token[] = [];
  let end = 0;
  for (const { 0: word, index, groups = {} } of text.matchAll(OPENCL_WORD)) {
    const kind = Object.keys(groups).find((name) => groups[name]) ?? '';
    tokens.push({ text: text.slice(end, index), color }, { text: word, color: WORD_COLORS[kind] });
    end = index + word.length;
  }
  return [...tokens, { text: text.slice(end), color }].filter((token) => token.text);
}

/** Lines of OpenCL C in the editor's colours, for where an editor would be too much. */
export function highlight(lines: string[]): Token[][] {
  const code = lines.join('\n');
  const rows: Token[][] = [[]];
  highlightCode(
    code,
    cppLanguage.parser.parse(code),
    highlighter,
    (text, colors) =>
      rows.at(-1)?.push(...withOpenclWords(text, colors.split(' ').at(-1) || undefined)),
    () => rows.push([]),
  );
  return rows;
}
