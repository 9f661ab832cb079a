const PIECE_CHARACTERS = 1 << 18;

/** Gathers short strings into pieces that are worth a write each. */
export function* inPieces(texts: Iterable<string>): Generator<string> {
  let piece = '';
  for (const text of texts) {
    piece += text;
    if (piece.length < PIECE_CHARACTERS) continue;
    yield piece;
    piece = '';
  }
  if (piece) yield piece;
}

/** Makes the text of each name or trait once, when a row first needs it. */
export function rememberedTexts<T>(
  entries: T[],
  toText: (entry: T) => string,
): (index: number) => string {
  const texts = new Array<string | undefined>(entries.length);
  return (index) => (texts[index] ??= toText(entries[index]));
}
