const context = new OffscreenCanvas(1, 1).getContext('2d');
const widths = new Map<string, number>();
document.fonts.addEventListener('loadingdone', () => widths.clear());

/** Control characters and lone surrogates would be invisible on a canvas, and illegal in SVG. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\ufffe\uffff]/gu;

/** Summing cached characters ignores kerning, and is far quicker than measuring each label. */
export function textWidth(text: string, font: string): number {
  let sum = 0;
  for (const character of text) {
    let width = widths.get(character);
    if (width === undefined && context) {
      context.font = font;
      width = context.measureText(character).width;
      widths.set(character, width);
    }
    sum += width ?? 0;
  }
  return sum;
}

/** As much of the text as fits, with an ellipsis; nothing if less than two characters would. */
export function fitText(text: string, room: number, font: string): string {
  const printable = text.slice(0, Math.ceil(room / 2)).replace(UNPRINTABLE, '\ufffd');
  if (printable.length === text.length && textWidth(printable, font) <= room) return printable;
  let kept = '';
  let left = room - textWidth('…', font);
  for (const character of printable) {
    left -= textWidth(character, font);
    if (left < 0) break;
    kept += character;
  }
  return kept.length < 2 ? '' : `${kept}…`;
}
