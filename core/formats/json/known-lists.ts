import * as Byte from './bytes.ts';
import { Spelling, type JsonCursor } from './cursor.ts';

/** A fork looks at the byte `at` places in, the first at which the texts below it part. */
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
    for (let at = 0; node !== leaf && at < given.length; at++) {
      if (node.forks && node.at === at) {
        node = node.forks[forkAt(at)] ??= leaf;
      } else if (forkAt(at) !== forkAt(at, node.text)) {
        const forks = new Array<Node<T> | undefined>(FORKS).fill(undefined);
        forks[forkAt(at, node.text)] = { ...node };
        forks[forkAt(at)] = leaf;
        node.at = at;
        node.forks = forks;
        return;
      }
    }
  }
}
