import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { EditorView } from '@codemirror/view';
import { SYNTAX_COLORS, WORD_COLORS } from '../../ui/code/colors.ts';

const tint = (color: string, percent: number) =>
  `color-mix(in srgb, var(${color}) ${percent}%, transparent)`;

const chrome = EditorView.theme({
  '&': { height: '100%', backgroundColor: 'var(--surface)', fontSize: '12px' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': {
    fontFamily: 'var(--font-mono)',
    fontVariantLigatures: 'none',
    lineHeight: '19px',
  },
  '.cm-content': { padding: '8px 0' },
  '.cm-cursor': { borderLeft: '2px solid var(--accent)' },
  '.cm-gutters': {
    border: 'none',
    backgroundColor: 'var(--surface)',
    color: 'var(--code-comment)',
  },
  '.cm-lineNumbers .cm-gutterElement': { paddingLeft: '12px' },
  '.cm-activeLine': { backgroundColor: 'var(--stripe)' },
  '.cm-activeLineGutter': { backgroundColor: 'transparent', color: 'var(--text)' },
  '.cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground':
    { background: tint('--accent', 22) },
  '.cm-selectionMatch': { backgroundColor: tint('--accent', 12) },
  '.cm-searchMatch': { backgroundColor: tint('--warning', 25) },
  '&.cm-focused .cm-matchingBracket': { backgroundColor: tint('--accent', 20) },
  '.cm-panels, .cm-tooltip': { backgroundColor: 'var(--chrome)', color: 'var(--text)' },
  '.cm-tooltip': { border: '1px solid var(--border-strong)', boxShadow: 'var(--shadow)' },
  '.cm-panels-bottom': { borderTop: '1px solid var(--border)' },
  '.cm-panel.cm-search label': { fontSize: 'var(--text-size)' },
  '.cm-panel.cm-search [name=close]': { color: 'inherit' },
  '.cm-textfield, .cm-button': {
    border: '1px solid var(--border-strong)',
    borderRadius: 'var(--radius)',
    background: 'var(--control)',
    fontSize: 'var(--text-size)',
  },
  '.cm-foldPlaceholder': { border: 'none', backgroundColor: 'var(--hover)', color: 'inherit' },
  '.cm-opencl-keyword, .cm-opencl-keyword *': { color: WORD_COLORS.keyword },
  '.cm-opencl-type, .cm-opencl-type *': { color: WORD_COLORS.type },
  '.cm-opencl-constant, .cm-opencl-constant *': { color: WORD_COLORS.constant },
  '.cm-line-note': { marginLeft: '3ch', fontFamily: 'var(--font)' },
  '.cm-line-error': { backgroundColor: tint('--danger', 8) },
  '.cm-line-error .cm-line-note': { color: 'var(--danger)' },
  '.cm-line-warning .cm-line-note': { color: 'var(--warning)' },
});

export const editorTheme = [chrome, syntaxHighlighting(HighlightStyle.define(SYNTAX_COLORS))];
