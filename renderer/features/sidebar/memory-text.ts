/** Takes a buffer's or an image's text apart for the form's separate controls, and joins it again. */
import { CHANNEL_ORDERS, CHANNEL_TYPES } from '#core/workload/plan/images.ts';
import { CONTENTS_KEYWORDS } from '#core/workload/form/argument-syntax.ts';

export interface MemoryText {
  size: string;
  contents: string;
  order: string;
  channelType: string;
}

export type ContentsKind = (typeof CONTENTS_KEYWORDS)[number] | 'range' | 'list' | 'file' | 'null';

export function splitMemoryText(text: string, isImage: boolean): MemoryText {
  const parts = text.split(':');
  function takeLast(words: ReadonlyMap<string, unknown>): string {
    // The first word after an archive names its array, even if that is called "a" or "depth".
    const mayBeWord = isImage && parts.length > 1 && !isArchive(parts[parts.length - 2]);
    return mayBeWord && words.has(parts[parts.length - 1]) ? (parts.pop() ?? '') : '';
  }
  const channelType = takeLast(CHANNEL_TYPES);
  const order = takeLast(CHANNEL_ORDERS);
  const size = /^[@[]/.test(text) ? '' : (parts.shift() ?? '');
  return { size, contents: parts.join(':'), order, channelType };
}

export function isArchive(path: string): boolean {
  return path.endsWith('.npz');
}

/** Without a size, a file gives its own, and anything else has it guessed. */
export function joinMemoryText({ size, contents, order, channelType }: MemoryText): string {
  const rest = [contents, order, channelType].filter(Boolean);
  if (contents.startsWith('@')) return rest.join(':');
  // The box for the size takes a whole argument too, as the command line writes it.
  return /^null$|^[@[]|:/.test(size.trim()) ? size : [size.trim(), ...rest].join(':');
}

export function kindOfContents({ size, contents }: MemoryText): ContentsKind {
  if (size.trim() === 'null') return 'null';
  if (contents.startsWith('@')) return 'file';
  if (contents.startsWith('random(')) return 'range';
  return CONTENTS_KEYWORDS.find((keyword) => keyword === (contents || 'zeros')) ?? 'list';
}
