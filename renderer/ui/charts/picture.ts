/** Turns what is on screen into a picture that stands alone: no style sheet, no variables. */
import { create, type Selection } from 'd3';
import type { LegendItem } from '../components/legend.tsx';

export interface PictureSource {
  title: string;
  note?: string;
  legend?: readonly LegendItem[];
  /** Every canvas and chart SVG inside it is drawn where it lies. Canvases are embedded as pixels. */
  area: Element;
}

type Svg = Selection<SVGSVGElement, undefined, null, undefined>;

const MARGIN = 16;
const TITLE_HEIGHT = 28;
const LEGEND_LINE = 18;
const PNG_SCALE = 2;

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

function standaloneCopy(layer: SVGSVGElement): Element {
  const copy = layer.cloneNode(true) as Element;
  const copies = [copy, ...copy.querySelectorAll('*')];
  [layer, ...layer.querySelectorAll('*')].forEach((original, index) => {
    const style = getComputedStyle(original);
    for (const name of ['class', 'style', 'tabindex']) copies[index].removeAttribute(name);
    for (const name of PAINT_PROPERTIES)
      copies[index].setAttribute(name, style.getPropertyValue(name));
  });
  return copy;
}

function addLayers(svg: Svg, area: Element, top: number): void {
  const origin = area.getBoundingClientRect();
  for (const layer of area.querySelectorAll('canvas, svg:not(.lucide, svg svg)')) {
    const { x, y, width, height } = layer.getBoundingClientRect();
    const added =
      layer instanceof HTMLCanvasElement
        ? svg.append<Element>('image').attr('href', layer.toDataURL())
        : svg.append(() => standaloneCopy(layer as SVGSVGElement));
    added.attr('x', MARGIN + x - origin.x).attr('y', top + y - origin.y);
    added.attr('width', width).attr('height', height);
  }
}

/** Returns the height that it took. */
function addLegend(svg: Svg, items: readonly LegendItem[], top: number, width: number): number {
  let x = 0;
  let y = LEGEND_LINE;
  for (const { label, color, shape = 'box' } of items) {
    const itemWidth = 32 + 6 * label.length;
    if (x > 0 && x + itemWidth > width) [x, y] = [0, y + LEGEND_LINE];
    const item = svg.append('g').attr('transform', `translate(${MARGIN + x},${top + y - 4})`);
    const paint = resolvedColor(color);
    if (shape === 'line' || shape === 'dashed') {
      const line = item.append('path').attr('d', 'M0,0H14').attr('stroke', paint);
      line.attr('stroke-width', 2).attr('stroke-dasharray', shape === 'dashed' ? '4 2' : null);
    } else {
      const box = item.append('rect').attr('x', 3).attr('y', -4).attr('width', 8).attr('height', 8);
      box.attr('rx', shape === 'dot' ? 4 : 2).attr('stroke', paint);
      box.attr('fill', shape === 'outline' ? 'none' : paint);
    }
    item.append('text').attr('x', 19).attr('dy', '0.35em').text(label);
    x += itemWidth;
  }
  return items.length > 0 ? y : 0;
}

export function toSvg({ title, note, legend = [], area }: PictureSource): string {
  const { width, height } = area.getBoundingClientRect();
  const svg = create('svg')
    .attr('font-family', 'Inter, system-ui, sans-serif')
    .attr('font-size', 11)
    .attr('fill', resolvedColor('var(--text-muted)'));
  svg.append('title').text(title);
  const background = svg.append('rect').attr('fill', resolvedColor('var(--surface)'));
  background.attr('width', '100%').attr('height', '100%');

  const heading = svg
    .append('text')
    .attr('x', MARGIN)
    .attr('y', MARGIN + 10);
  const name = heading.append('tspan').text(title).attr('fill', resolvedColor('var(--text)'));
  name.attr('font-size', 13).attr('font-weight', 600);
  if (note) heading.append('tspan').attr('dx', 8).text(note);

  const top = MARGIN + TITLE_HEIGHT;
  addLayers(svg, area, top);
  const legendHeight = addLegend(svg, legend, top + height, width);
  const size = [width + 2 * MARGIN, top + height + legendHeight + MARGIN].map(Math.ceil);
  svg
    .attr('width', size[0])
    .attr('height', size[1])
    .attr('viewBox', `0 0 ${size.join(' ')}`);
  return printable(new XMLSerializer().serializeToString(svg.node() as Node));
}

export async function toPng(svg: string): Promise<Uint8Array<ArrayBuffer>> {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer());
}
