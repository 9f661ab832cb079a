import { forEachDiagnostic, setDiagnostics, type Diagnostic as Mark } from '@codemirror/lint';
import type { EditorState, Range } from '@codemirror/state';
import { Decoration, EditorView, WidgetType, type DecorationSet } from '@codemirror/view';
import type { Diagnostic } from '#core/base/errors.ts';

/** The text may have become shorter since the compiler saw it. */
export function offsetOf({ doc }: EditorState, place: Pick<Diagnostic, 'line' | 'column'>): number {
  const line = doc.line(Math.max(1, Math.min(place.line, doc.lines)));
  return Math.min(line.to, line.from + Math.max(0, place.column - 1));
}

export function showDiagnostics(view: EditorView, diagnostics: Diagnostic[]): void {
  const { state } = view;
  const marks = diagnostics.map(({ severity, message, ...place }): Mark => {
    const from = offsetOf(state, place);
    const token = /^(?:"[^"]*"|\w+|.?)/.exec(state.sliceDoc(from, state.doc.lineAt(from).to));
    const to = from + (token?.[0].length ?? 0);
    return { from, to, message, severity: severity === 'note' ? 'info' : severity };
  });
  view.dispatch(setDiagnostics(state, marks));
}

class LineNote extends WidgetType {
  constructor(private readonly message: string) {
    super();
  }

  eq(other: LineNote): boolean {
    return other.message === this.message;
  }

  toDOM(): HTMLElement {
    const note = document.createElement('span');
    note.className = 'cm-line-note';
    note.textContent = this.message;
    return note;
  }
}

function notesOf(state: EditorState): DecorationSet {
  const worstOfLine = new Map<number, Mark>();
  forEachDiagnostic(state, (mark, from) => {
    const { number } = state.doc.lineAt(from);
    if (mark.severity !== 'info' && worstOfLine.get(number)?.severity !== 'error') {
      worstOfLine.set(number, mark);
    }
  });
  const notes = [...worstOfLine].flatMap(([number, { severity, message }]): Range<Decoration>[] => {
    const { from, to } = state.doc.line(number);
    return [
      Decoration.line({ class: `cm-line-${severity}` }).range(from),
      Decoration.widget({ widget: new LineNote(message), side: 1 }).range(to),
    ];
  });
  return Decoration.set(notes, true);
}

/** Writes each line's worst message at its end, so that it needs no hovering. */
export const lineNotes = EditorView.decorations.of((view) => notesOf(view.state));
