import { entryOf, type RecordReader } from './records.ts';
import { outlineOf } from './source/outline.ts';
import { ReadOnlyFinder } from './source/read-only.ts';

/** `kRememberedSources` in native/shared/recorder/records.h. */
const REMEMBERED_SOURCES = 64;
/** C++ has references, through which anything that looks like a load may store. */
const CPLUSPLUS = /clc\+\+|-x\s*c\+\+/i;

export interface Kernel {
  /** The driver told which arguments are `const`. */
  hasQualifiers: boolean;
  /** Empty for an argument that is no pointer, and where the driver does not tell. */
  argumentNames: string[];
  /** Whether its source shows that it never stores through this argument. */
  onlyReads: boolean[];
}

interface Source {
  text: string;
  options: string;
}

/** Only the latest is kept, since tokens take many times the room of their text. */
let latest: { source: Source; finder: ReadOnlyFinder | null } | undefined;

function finderOf(source: Source): ReadOnlyFinder | null {
  if (latest?.source !== source) {
    const outline = CPLUSPLUS.test(source.options) ? null : outlineOf(source.text, source.options);
    latest = { source, finder: outline && new ReadOnlyFinder(outline) };
  }
  return latest.finder;
}

/** The kernels of one process, and what their sources tell. */
export class Kernels {
  private readonly kernels: Kernel[] = [];
  private readonly sources = new Map<number, Source>();
  private sourceCount = 0;

  get(number: number): Kernel {
    return entryOf(this.kernels, number);
  }

  readSource(fields: RecordReader): void {
    this.sources.delete(this.sourceCount - REMEMBERED_SOURCES);
    this.sources.set(this.sourceCount++, { text: fields.text(), options: fields.text() });
  }

  readKernel(fields: RecordReader): void {
    const name = fields.text();
    const argumentNames = fields.list(() => fields.text());
    const [count, hasQualifiers] = [argumentNames.length, fields.flag()];
    // Of a linked program's parts, one defines the kernel.
    const source = fields
      .list(() => this.sources.get(fields.u32()))
      .map((each) => (each?.text.includes(name) ? finderOf(each) : null))
      .find((each) => each?.outline.functions.has(name));
    const parameters = source?.outline.functions.get(name)?.[0].parameters ?? [];
    const onlyReads = parameters.map((_, index) => !!source?.onlyLoads(name, index, count));
    this.kernels.push({ hasQualifiers, argumentNames, onlyReads });
  }
}
