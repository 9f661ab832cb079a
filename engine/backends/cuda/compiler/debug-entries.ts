/** Reads DWARF's tree of entries from PTX, which spells its sections out as numbers. */

export const TAG = {
  ...{ array: 0x01, class: 0x02, enumeration: 0x04, parameter: 0x05, member: 0x0d, pointer: 0x0f },
  ...{ reference: 0x10, structure: 0x13, typedef: 0x16, union: 0x17, inheritance: 0x1c },
  ...{ subrange: 0x21, base: 0x24, const: 0x26, subprogram: 0x2e, variable: 0x34, volatile: 0x35 },
  restrict: 0x37,
};

export interface DebugEntry {
  tag: number;
  children: DebugEntry[];
  name?: string;
  symbol?: string;
  type?: DebugEntry;
  /** The entry that holds the rest of what this one says. */
  origin?: DebugEntry;
  bytes?: number;
  bits?: number;
  offset?: number;
  count?: number;
  upperBound?: number;
  encoding?: number;
  file?: number;
  line?: number;
}

// prettier-ignore
const FIELDS: Partial<Record<number, keyof DebugEntry>> = {
  0x03: 'name', 0x0b: 'bytes', 0x0d: 'bits', 0x2f: 'upperBound', 0x31: 'origin', 0x37: 'count',
  0x38: 'offset', 0x3a: 'file', 0x3b: 'line', 0x3e: 'encoding', 0x47: 'origin', 0x49: 'type',
  0x6e: 'symbol', 0x2007: 'symbol',
};
/** By the number of a form: the bytes of its value, or of the length of its block. */
// prettier-ignore
const WIDTHS: Partial<Record<number, number>> = {
  1: 8, 5: 2, 6: 4, 7: 8, 11: 1, 12: 1, 14: 4, 16: 4, 17: 1, 18: 2, 19: 4, 20: 8, 23: 4, 25: 0,
};
const BLOCK_WIDTHS: Partial<Record<number, number>> = { 3: 2, 4: 4, 10: 1 };
const [STRING_FORM, COUNTED_BLOCK_FORMS] = [8, [9, 24]];
const UNIT_HEADER_BYTES = 11;

class Section {
  at = 0;
  readonly bytes: number[] = [];

  /** A label, whose address only the linker knows, reads as 0. */
  constructor(ptx: string, name: string) {
    const text = new RegExp(String.raw`\.section\s+\.${name}\s*\{([^}]*)\}`).exec(
      ptx.replace(/\/\/.*/g, ''),
    );
    for (const [, bits, values] of text?.[1].matchAll(/\.b(\d+)\s+(.*)/g) ?? []) {
      for (const value of values.split(',')) {
        const number = Number(value) || 0;
        for (let place = 0; place < Number(bits) / 8; place++)
          this.bytes.push(Math.floor(number / 256 ** place) & 0xff);
      }
    }
  }

  fixed(width: number): number {
    const bytes = this.bytes.slice(this.at, (this.at += width));
    return bytes.reduceRight((all, byte) => all * 256 + byte, 0);
  }

  /** LEB128. Nothing that is wanted here is negative. */
  varying(): number {
    const byte = this.fixed(1);
    return byte < 128 ? byte : byte - 128 + 128 * this.varying();
  }

  value(form: number): number | string {
    const [width, lengthWidth] = [WIDTHS[form], BLOCK_WIDTHS[form]];
    if (width !== undefined) return this.fixed(width);
    if (form === STRING_FORM) {
      const letters = this.bytes.slice(this.at, this.bytes.indexOf(0, this.at));
      this.at += letters.length + 1;
      return Buffer.from(letters).toString();
    }
    if (!lengthWidth && !COUNTED_BLOCK_FORMS.includes(form)) return this.varying();
    // The one block that matters is a member's place: "add", and its offset.
    const end = (lengthWidth ? this.fixed(lengthWidth) : this.varying()) + this.at;
    this.at++;
    const operand = this.varying();
    this.at = end;
    return operand;
  }
}

function readKinds(section: Section) {
  const kinds = new Map<number, { tag: number; hasChildren: boolean; fields: number[][] }>();
  for (let code; (code = section.varying());) {
    const kind = {
      tag: section.varying(),
      hasChildren: section.fixed(1) > 0,
      fields: [] as number[][],
    };
    for (let field; (field = [section.varying(), section.varying()])[0];) kind.fields.push(field);
    kinds.set(code, kind);
  }
  return kinds;
}

/** Every entry, at any depth. None where the PTX has no debug information. */
export function readDebugEntries(ptx: string): DebugEntry[] {
  const kinds = readKinds(new Section(ptx, 'debug_abbrev'));
  const section = new Section(ptx, 'debug_info');
  const entries = new Map<number, DebugEntry>();
  const links: [DebugEntry, 'type' | 'origin', number][] = [];
  const parents: DebugEntry[] = [];
  for (section.at = UNIT_HEADER_BYTES; section.at < section.bytes.length;) {
    const { at } = section;
    const kind = kinds.get(section.varying());
    if (!kind) {
      parents.pop();
      continue;
    }
    const entry: DebugEntry = { tag: kind.tag, children: [] };
    for (const [attribute, form] of kind.fields) {
      const [field, value] = [FIELDS[attribute], section.value(form)];
      if (field === 'type' || field === 'origin') links.push([entry, field, Number(value)]);
      else if (field) Object.assign(entry, { [field]: value });
    }
    entries.set(at, entry);
    parents.at(-1)?.children.push(entry);
    if (kind.hasChildren) parents.push(entry);
  }
  for (const [entry, field, target] of links) entry[field] = entries.get(target);
  return Array.from(entries.values(), (entry) =>
    Object.assign(entry, { ...entry.origin, ...entry }),
  );
}
