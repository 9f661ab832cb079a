import { textWidth } from './fit-text.ts';
import type { Box, Ink, Painter } from '../scene/painter.ts';

const SVG = 'http://www.w3.org/2000/svg';

type Attributes = Record<string, string | number | undefined>;

function inkAttributes(ink: Ink): Attributes {
  return {
    fill: ink.fill ?? 'none',
    stroke: ink.stroke,
    'stroke-width': ink.lineWidth,
    'stroke-dasharray': ink.dashed ? '4 3' : undefined,
    opacity: ink.alpha,
    rx: ink.radius,
  };
}

/** Builds elements and never markup, so that a name can only ever be text. */
export function svgPainter(
  width: number,
  height: number,
  font: string,
): Painter & { svg: Element } {
  const svg = document.createElementNS(SVG, 'svg');
  svg.style.font = font;
  svg.setAttribute('viewBox', `0 0 ${width} ${height}`);
  svg.setAttribute('width', String(width));
  svg.setAttribute('height', String(height));
  let parent: Element = svg;

  function add(tag: string, attributes: Attributes): Element {
    const element = parent.appendChild(document.createElementNS(SVG, tag));
    for (const [name, value] of Object.entries(attributes)) {
      if (value === undefined) continue;
      element.setAttribute(name, typeof value === 'number' ? String(+value.toFixed(2)) : value);
    }
    return element;
  }

  const box = (place: Box, ink: Ink): void => void add('rect', { ...place, ...inkAttributes(ink) });

  return {
    svg,
    ratio: 1,
    box,
    path: (outline, ink) => void add('path', { d: outline, ...inkAttributes(ink) }),
    text(text, x, y, { fill, align, bold, alpha }) {
      add('text', {
        x,
        y,
        fill,
        opacity: alpha,
        // A viewer that lacks the font must still keep a label inside its slice.
        textLength: bold ? undefined : textWidth(text, font),
        lengthAdjust: 'spacingAndGlyphs',
        'dominant-baseline': 'central',
        'text-anchor': align === 'center' ? 'middle' : align,
        'font-weight': bold ? 600 : undefined,
      }).textContent = text;
    },
    strip(pixels, place) {
      const colours = new Uint32Array(pixels.buffer);
      for (let from = 0, to = 1; from < colours.length; from = to++) {
        while (to < colours.length && colours[to] === colours[from]) to++;
        const [red, green, blue, alpha] = pixels.subarray(4 * from);
        if (alpha === 0) continue;
        const ink = { fill: `rgb(${red},${green},${blue})`, alpha: alpha / 255 };
        box({ ...place, x: place.x + from, width: to - from }, ink);
      }
    },
    clipped(place, draw) {
      const outer = parent;
      const viewBox = [place.x, place.y, place.width, place.height].join(' ');
      parent = add('svg', { ...place, viewBox });
      draw();
      parent = outer;
    },
  };
}
