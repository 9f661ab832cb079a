import type { Dictionary } from '../../trace/dictionary.ts';
import type { BufferAccess, TraceBuffer } from '../../trace/model.ts';
import { parseJson, type JsonCursor } from '../json/cursor.ts';
import { KnownLists } from '../json/known-lists.ts';
import { TextCache } from '../json/text-cache.ts';
import { checked, traitFields } from './schema.ts';

export const TRAIT_KEYS = traitFields.keyof().options;

/** The fields seen so far in one command. Commands with the same texts walk to the same node. */
export interface TraitsPath {
  parent: TraitsPath | null;
  key: string;
  text: string;
  /** For each of TRAIT_KEYS, where each text leads. */
  next: ({ byText: Map<string, TraitsPath>; lists: KnownLists<TraitsPath> } | undefined)[];
  index: number | null;
}

/** Beyond any id that a file would give a buffer. */
const FIRST_NAMED_BUFFER = 2 ** 30;
const MAX_REMEMBERED_PATHS = 100_000;

/** Ranges and accesses repeat from command to command, so each distinct text is parsed once. */
export class TraitsReader {
  readonly root: TraitsPath = { parent: null, key: '', text: '', next: [], index: 0 };
  private readonly texts = new TextCache((text) => text, 16384);
  private readonly namedBuffers = new Map<string, number>();
  private pathCount = 0;

  constructor(private readonly dictionary: Dictionary) {}

  /** Takes the value of the field numbered `field` in TRAIT_KEYS. */
  follow(path: TraitsPath, field: number, cursor: JsonCursor): TraitsPath {
    return path.next[field]?.lists.take(cursor) ?? this.followByText(path, field, cursor);
  }

  private followByText(path: TraitsPath, field: number, cursor: JsonCursor): TraitsPath {
    const from = cursor.at;
    const text = cursor.raw(this.texts);
    const known = path.next[field]?.byText.get(text);
    if (known) return known;
    const next = { parent: path, key: TRAIT_KEYS[field], text, next: [], index: null };
    if (this.pathCount++ < MAX_REMEMBERED_PATHS) {
      const { byText, lists } = (path.next[field] ??= {
        byText: new Map(),
        lists: new KnownLists(),
      });
      byText.set(text, next);
      lists.add(cursor.bytes.subarray(from, cursor.at), next);
    }
    return next;
  }

  indexOf(path: TraitsPath): number {
    return (path.index ??= this.parse(path));
  }

  /** A file written by hand may name its buffers where clscope numbers them. */
  bufferId(reference: number | string): number {
    if (typeof reference === 'number') return reference;
    const id = this.namedBuffers.get(reference) ?? FIRST_NAMED_BUFFER + this.namedBuffers.size;
    this.namedBuffers.set(reference, id);
    return id;
  }

  buffersKnownByName(): TraceBuffer[] {
    return [...this.namedBuffers].map(([name, id]) => ({ id, name }));
  }

  private parse(path: TraitsPath): number {
    const fields: Record<string, unknown> = {};
    for (let at = path; at.parent; at = at.parent) fields[at.key] ??= parseJson(at.text);
    const { global, local, offset, reads, writes, ...rest } = checked(traitFields, fields, '');
    const numbered = (accesses: typeof reads): BufferAccess[] | undefined =>
      accesses?.map((access) => ({ ...access, buffer: this.bufferId(access.buffer) }));
    return this.dictionary.traitsIndex({
      range: global && { global, local, offset },
      reads: numbered(reads),
      writes: numbered(writes),
      ...rest,
    });
  }
}
