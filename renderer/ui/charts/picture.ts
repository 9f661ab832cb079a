/** Turns what is on screen into a picture that stands alone: no style sheet, no variables. */
import { create, type Selection } from 'd3';
import type { LegendItem } from '../components/legend.tsx';
import type { Caption } from '../host.ts';

const MARGIN = 16;
const LEGEND_LINE = 18;
const PNG_SCALE = 2;
const FONT = 'Inter, system-ui, sans-serif';
/** More warnings than this are counted, so that the chart remains most of the picture. */
const MOST_WARNINGS = 6;

const ruler = new OffscreenCanvas(1, 1).getContext('2d');

interface Lettering {
  size?: number;
  bold?: boolean;
  /** A token of the theme. */
  color?: string;
}

const PAINT_PROPERTIES = [
  'fill',
  'fill-opacity',
  'stroke',
  'stroke-width',
  'stroke-opacity',
  'stroke-dasharray',
  'stroke-linejoin',
  'stroke-linecap',
  'paint-order',
  'opacity',
  'font-size',
  'font-weight',
  'text-anchor',
  'dominant-baseline',
  'shape-rendering',
];

/** XML cannot hold control characters, even escaped. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\t\n]|\p{Cs}/gu, '\uFFFD');
}

function resolvedColor(color: string): string {
  const variable = /^var\((--[\w-]+)\)$/.exec(color)?.[1];
  return variable ? getComputedStyle(document.documentElement).getPropertyValue(variable) : color;
}

function widthOf(text: string, { size = 11, bold }: Lettering): number {
  if (ruler) ruler.font = `${bold ? 600 : 400} ${size}px ${FONT}`;
  return ruler?.measureText(text).width ?? 0;
}

/** A word that is longer than a line, such as a path, is broken too. */
function wrapped(text: string, width: number, lettering: Lettering): string[] {
  const lines = [''];
  for (const piece of text.match(/\S{1,40}\s*/gu) ?? []) {
    const longer = (lines.pop() ?? '') + piece;
    const fits = widthOf(longer.trimEnd(), lettering) <= width;
    lines.push(...(fits ? [longer] : [longer.slice(0, -piece.length), piece]));
  }
  return lines.filter(Boolean);
}

/** A viewer that lacks the font, as the PNG's does, must still keep a text within its room. */
function holdToWidth(text: Element, width: number): void {
  if (width <= 0 || text.hasAttribute('textLength')) return;
  text.setAttribute('textLength', width.toFixed(1));
  text.setAttribute('lengthAdjust', 'spacingAndGlyphs');
}

function standaloneCopy(layer: SVGSVGElement): Element {
  const copy = layer.cloneNode(true) as Element;
  const copies = [copy, ...copy.querySelectorAll('*')];
  [layer, ...layer.querySelectorAll('*')].forEach((original, index) => {
    const style = getComputedStyle(original);
    for (const name of ['class', 'style', 'tabindex', 'role', 'aria-label'])
      copies[index].removeAttribute(name);
    for (const name of PAINT_PROPERTIES)
      copies[index].setAttribute(name, style.getPropertyValue(name));
  });
  const texts = copy.querySelectorAll('text');
  layer.querySelectorAll('text').forEach((text, index) => {
    holdToWidth(texts[index], text.getComputedTextLength());
  });
  return copy;
}

/** Each part that is added goes below the last. */
export class Picture {
  private readonly svg: Selection<SVGSVGElement, undefined, null, undefined>;
  private top = MARGIN;

  constructor(
    readonly title: string,
    readonly width: number,
  ) {
    this.svg = create('svg')
      .attr('font-family', FONT)
      .attr('font-size', 11)
      .attr('fill', resolvedColor('var(--text-muted)'));
    this.svg.append('title').text(title);
    const background = this.svg.append('rect').attr('fill', resolvedColor('var(--surface)'));
    background.attr('width', '100%').attr('height', '100%');
  }

  addGap(height = 8): void {
    this.top += height;
  }

  addRule(): void {
    const rule = this.svg.append('path').attr('stroke', resolvedColor('var(--border)'));
    rule.attr('d', `M${MARGIN},${Math.round(this.top) + 8.5}h${this.width}`);
    this.top += 14;
  }

  addText(text: string, lettering: Lettering = {}): void {
    const { size = 11, bold, color = '--text-muted' } = lettering;
    for (const line of wrapped(text, this.width, lettering)) {
      this.top += Math.round(size * 1.45);
      this.write(line, MARGIN, this.top - Math.round(size * 0.4), lettering)
        .attr('font-size', size)
        .attr('font-weight', bold ? 600 : null)
        .attr('fill', resolvedColor(`var(${color})`));
    }
  }

  /** Every canvas and chart SVG in `area` is drawn where it lies. Canvases are embedded as pixels. */
  addLayers(area: Element): void {
    const origin = area.getBoundingClientRect();
    for (const layer of area.querySelectorAll('canvas, svg:not(.lucide, svg svg)')) {
      const { x, y, width, height } = layer.getBoundingClientRect();
      const added =
        layer instanceof HTMLCanvasElement
          ? this.svg.append<Element>('image').attr('href', layer.toDataURL())
          : this.svg.append(() => standaloneCopy(layer as SVGSVGElement));
      added.attr('x', MARGIN + x - origin.x).attr('y', this.top + y - origin.y);
      added.attr('width', width).attr('height', height);
    }
    this.top += origin.height;
  }

  /** For an SVG that needs no style sheet. */
  addDrawing(drawing: Element, height: number): void {
    const added = this.svg.append(() => drawing).attr('style', null);
    added.attr('x', MARGIN).attr('y', this.top);
    this.top += height;
  }

  addLegend(items: readonly LegendItem[]): void {
    let x = Infinity;
    for (const { label, color, shape = 'box' } of items) {
      const itemWidth = 32 + widthOf(label, {});
      if (x + itemWidth > this.width) [x, this.top] = [0, this.top + LEGEND_LINE];
      const [left, middle] = [MARGIN + x, this.top - 6];
      const paint = resolvedColor(color);
      if (shape === 'line' || shape === 'dashed') {
        const line = this.svg.append('path').attr('d', `M${left},${middle}h14`);
        line.attr('stroke', paint).attr('stroke-width', 2);
        line.attr('stroke-dasharray', shape === 'dashed' ? '4 2' : null);
      } else {
        const box = this.svg.append('rect').attr('width', 8).attr('height', 8);
        box.attr('x', left + 3).attr('y', middle - 4);
        box.attr('rx', shape === 'dot' ? 4 : 2).attr('stroke', paint);
        box.attr('fill', shape === 'outline' ? 'none' : paint);
      }
      this.write(label, left + 19, middle + 4, {});
      x += itemWidth;
    }
  }

  addWarnings(warnings: string[]): void {
    const rest = warnings.length - MOST_WARNINGS;
    const shown =
      rest > 1 ? [...warnings.slice(0, MOST_WARNINGS), `${rest} more warnings.`] : warnings;
    for (const warning of shown) this.addText(warning, { color: '--warning' });
  }

  addCaption({ subject, warnings }: Caption): void {
    this.addRule();
    this.addWarnings(warnings);
    this.addText(subject);
  }

  toSvg(): string {
    const size = [this.width + 2 * MARGIN, this.top + MARGIN].map(Math.ceil);
    this.svg.attr('width', size[0]).attr('height', size[1]);
    this.svg.attr('viewBox', `0 0 ${size.join(' ')}`);
    return printable(new XMLSerializer().serializeToString(this.svg.node() as Node));
  }

  private write(text: string, x: number, y: number, lettering: Lettering) {
    const written = this.svg.append('text').attr('x', x).attr('y', y).text(text);
    holdToWidth(written.node() as Element, widthOf(text.trimEnd(), lettering));
    return written;
  }
}

export async function toPng(svg: string): Promise<Uint8Array<ArrayBuffer>> {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer());
}
