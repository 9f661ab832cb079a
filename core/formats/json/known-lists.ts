import { Byte, Spelling, type JsonCursor } from './cursor.ts';

/** A fork looks at the byte `at` places into the value. A leaf has the value's whole text. */
interface Node<T> {
  at: number;
  forks: (Node<T> | undefined)[] | null;
  text: Spelling;
  value: T;
}

/** Lists of one shape differ in their digits, which the low four bits tell apart. */
const FORKS = 16;
const LONGEST = 1024;

/**
 * Recognises a list that it has met before by a few of its bytes and one comparison. That spares
 * finding its end, hashing it and looking it up.
 */
export class KnownLists<T> {
  private root: Node<T> | undefined;

  /** Leaves the cursor where it is if the value there is not known. */
  take(cursor: JsonCursor): T | undefined {
    const { bytes, at: from } = cursor;
    let node = this.root;
    while (node?.forks) node = node.forks[bytes[from + node.at] & (FORKS - 1)];
    return node && cursor.take(node.text) ? node.value : undefined;
  }

  /** Only a list ends by itself, and only one on a single line leaves the count of lines right. */
  add(given: Uint8Array, value: T): void {
    if (given[0] !== Byte.openList || given.length > LONGEST || given.includes(Byte.newline))
      return;
    const leaf = { at: 0, forks: null, text: new Spelling(given), value };
    const forkAt = (at: number, text = leaf.text): number => text.byteAt(at) & (FORKS - 1);
    let node = (this.root ??= leaf);
    while (node.forks) node = node.forks[forkAt(node.at)] ??= leaf;
    const { text } = node;
    const at = given.findIndex((_, at) => at < text.length && forkAt(at) !== forkAt(at, text));
    if (at < 0) return;
    const forks = new Array<Node<T> | undefined>(FORKS).fill(undefined);
    forks[forkAt(at, text)] = { ...node };
    forks[forkAt(at)] = leaf;
    node.at = at;
    node.forks = forks;
  }
}
