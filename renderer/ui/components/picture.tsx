import { useEffect, useRef, type ReactNode } from 'react';

interface PictureProps {
  label: string;
  width: number;
  height: number;
  /** RGBA bytes, row by row. */
  pixels: Uint8ClampedArray;
  className?: string;
}

/** Shows pixels as they are, scaled to the box that CSS gives it. */
export function Picture({ label, width, height, pixels, className }: PictureProps): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const image = new ImageData(new Uint8ClampedArray(pixels), width, height);
    canvas.current?.getContext('2d')?.putImageData(image, 0, 0);
  }, [pixels, width, height]);
  return (
    <canvas
      ref={canvas}
      role="img"
      aria-label={label}
      width={width}
      height={height}
      className={className}
      style={{ objectFit: 'contain', imageRendering: width < 128 ? 'pixelated' : 'auto' }}
    />
  );
}
