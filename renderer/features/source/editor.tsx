import { indentWithTab } from '@codemirror/commands';
import { EditorState, Prec, type Extension } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import { basicSetup } from 'codemirror';
import { useEffect, useRef, type ReactNode } from 'react';
import { fileName } from '#core/base/paths.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import type { Diagnostic } from '#core/base/errors.ts';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import { lineNotes, offsetOf, showDiagnostics } from './editor-diagnostics.ts';
import { editorTheme } from './editor-theme.ts';
import { openclLanguage } from './opencl-language.ts';
import styles from './source-view.module.css';
import { workloadLanguage } from './workload-language.ts';

type Scroll = ReturnType<EditorView['scrollSnapshot']>;

/** The undo history, cursor and scroll position of each open file, while its editor is hidden. */
const resting = new WeakMap<object, { state: EditorState; scrollTo: Scroll }>();

/** The editor would otherwise insert a line here, and the window would never see the key. */
const runKey = Prec.highest(
  keymap.of([
    { key: 'Mod-Enter', stopPropagation: true, run: () => (app.commands.run('run.start'), true) },
  ]),
);

function editing(path: string): Extension {
  return [
    basicSetup,
    editorTheme,
    lineNotes,
    runKey,
    keymap.of([indentWithTab]),
    kindOfTarget(path) === 'workload' ? workloadLanguage : openclLanguage,
    EditorView.contentAttributes.of({
      'aria-label': fileName(path),
      'aria-description': 'Tab indents. Press Escape and then Tab to leave the editor.',
      tabindex: '0',
    }),
    EditorView.updateListener.of(({ docChanged, state }) => {
      if (docChanged) app.workbench.documents.edit(path, state.doc.toString());
    }),
  ];
}

/** Replaces only what differs, so that the cursor stays put when the file changes on disk. */
function replaceText(view: EditorView, text: string): void {
  const old = view.state.doc.toString();
  if (old === text) return;
  const shorter = Math.min(old.length, text.length);
  let head = 0;
  while (head < shorter && old[head] === text[head]) head++;
  let tail = 0;
  while (tail < shorter - head && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  const insert = text.slice(head, text.length - tail);
  view.dispatch({ changes: { from: head, to: old.length - tail, insert } });
}

interface EditorProps {
  path: string;
  text: string;
  diagnostics: Diagnostic[];
}

export function Editor({ path, text, diagnostics }: EditorProps): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const reveal = useModel(() => app.workbench.state.reveal);

  useEffect(() => {
    const opening = app.workbench.documents.openingOf(path) ?? {};
    const start = resting.get(opening) ?? {
      doc: app.workbench.documents.find(path)?.text,
      extensions: editing(path),
    };
    const view = new EditorView({ ...start, parent: parent.current ?? undefined });
    editor.current = view;
    // Once the view is out of the page, it no longer knows where it was scrolled to.
    let scrollTo = view.scrollSnapshot();
    view.scrollDOM.addEventListener('scroll', () => (scrollTo = view.scrollSnapshot()));
    return () => {
      resting.set(opening, { state: view.state, scrollTo });
      view.destroy();
    };
  }, [path]);

  useEffect(() => {
    // The store's text, not the prop: typing may have gone on since this render.
    const current = app.workbench.documents.find(path);
    if (editor.current && current) replaceText(editor.current, current.text);
  }, [path, text]);

  useEffect(() => {
    if (editor.current) showDiagnostics(editor.current, diagnostics);
  }, [path, diagnostics]);

  useEffect(() => {
    const view = editor.current;
    if (!view || reveal?.file !== path) return;
    const anchor = offsetOf(view.state, reveal);
    view.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: 'center' }),
    });
    view.focus();
    app.workbench.showTab(path);
  }, [path, reveal]);

  return <div ref={parent} className={styles.editor} />;
}

/** Long text that can be searched and copied, but not changed. */
export function TextViewer({ label, text }: { label: string; text: string }): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const view = new EditorView({
      parent: parent.current ?? undefined,
      doc: text,
      extensions: [
        basicSetup,
        editorTheme,
        runKey,
        EditorState.readOnly.of(true),
        EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
      ],
    });
    return () => view.destroy();
  }, [label, text]);
  return <div ref={parent} className={styles.editor} />;
}
