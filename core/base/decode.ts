export type TextEncodingName = 'utf-8' | 'utf-16le' | 'utf-16be';

/** From a byte-order mark, or else from where the zero bytes of leading ASCII text fall. */
export function sniffEncoding(head: Uint8Array): TextEncodingName {
  if (head[0] === 0xff && head[1] === 0xfe) return 'utf-16le';
  if (head[0] === 0xfe && head[1] === 0xff) return 'utf-16be';
  if (head[0] > 0 && head[1] === 0 && head[2] > 0 && head[3] === 0) return 'utf-16le';
  if (head[0] === 0 && head[1] > 0 && head[2] === 0 && head[3] > 0) return 'utf-16be';
  return 'utf-8';
}

const strictUtf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** Bytes that are not UTF-8 are taken as Latin-1, which is what older Windows editors write. */
export function decodeUtf8OrLatin1(bytes: Uint8Array): string {
  try {
    return strictUtf8.decode(bytes);
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

/** Text as any editor saves it, without a byte-order mark and with `\n` for every line ending. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = sniffEncoding(bytes);
  const marked = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  const text =
    encoding === 'utf-8'
      ? decodeUtf8OrLatin1(bytes.subarray(marked ? 3 : 0))
      : new TextDecoder(encoding).decode(bytes);
  return text.replace(/\r\n?/g, '\n');
}
