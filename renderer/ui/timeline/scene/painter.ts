export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Ink {
  fill?: string;
  stroke?: string;
  lineWidth?: number;
  dashed?: boolean;
  alpha?: number;
  /** Of a box's corners. */
  radius?: number;
}

export interface TextStyle {
  fill: string;
  align?: 'start' | 'center' | 'end';
  bold?: boolean;
  alpha?: number;
}

/** The few marks that a timeline is made of, in CSS pixels, for the screen and for files alike. */
export interface Painter {
  /** Device pixels for each CSS pixel. */
  ratio: number;
  box(box: Box, ink: Ink): void;
  /** `outline` is SVG path data. */
  path(outline: string, ink: Ink): void;
  /** `y` is the middle of the line. */
  text(text: string, x: number, y: number, style: TextStyle): void;
  /** One row of device pixels, as RGBA bytes, stretched over the box's height. */
  strip(pixels: Uint8ClampedArray<ArrayBuffer>, box: Box): void;
  clipped(box: Box, draw: () => void): void;
}
