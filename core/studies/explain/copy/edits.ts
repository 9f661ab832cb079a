/** Changes to a text, which nest as the pieces that they wrap do. */

/** A function is asked only at the end, when all is known of the code around it. */
type Text = string | (() => string);

interface Edit {
  begin: number;
  end: number;
  before: Text;
  after: Text;
  replaces: boolean;
}

export class Edits {
  private readonly edits: Edit[] = [];

  /** Of two that wrap the same piece, the later one is outside. */
  wrap({ begin, end }: { begin: number; end: number }, before: Text, after: Text = ''): void {
    this.edits.push({ begin, end, before, after, replaces: false });
  }

  replace(begin: number, end: number, text: Text): void {
    this.edits.push({ begin, end, before: text, after: '', replaces: true });
  }

  applyTo(source: string): string {
    const marks = this.edits.flatMap((edit, order) => {
      const { begin, end, before, after, replaces } = edit;
      // What is put between two pieces comes before whatever wraps the second.
      if (begin === end) return [{ at: begin, rank: [1, 0, order], texts: [before, after], end }];
      return [
        { at: begin, rank: [2, -end, -order], texts: [before], end: replaces ? end : begin },
        { at: end, rank: [0, -begin, order], texts: [after], end },
      ];
    });
    marks.sort(
      (a, b) =>
        a.at - b.at || a.rank[0] - b.rank[0] || a.rank[1] - b.rank[1] || a.rank[2] - b.rank[2],
    );
    let [result, copied] = ['', 0];
    for (const { at, texts, end } of marks) {
      result += source.slice(copied, Math.max(at, copied));
      for (const text of texts) result += typeof text === 'string' ? text : text();
      copied = Math.max(copied, end);
    }
    return result + source.slice(copied);
  }
}
