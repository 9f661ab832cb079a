import { useState, type PointerEvent } from 'react';

/** `x` and `y` count from the element's corner. */
export interface Pointer {
  x: number;
  y: number;
  clientX: number;
  clientY: number;
}

export function pointerOf(
  event: Pick<PointerEvent, 'clientX' | 'clientY' | 'currentTarget'>,
): Pointer {
  const { clientX, clientY } = event;
  const { left, top } = event.currentTarget.getBoundingClientRect();
  return { x: clientX - left, y: clientY - top, clientX, clientY };
}

interface PointerHandlers {
  onPointerMove(event: PointerEvent): void;
  onPointerLeave(): void;
}

/** Where the pointer hovers over the element that is given the handlers; null while it drags. */
export function usePointer(): [Pointer | null, PointerHandlers] {
  const [pointer, setPointer] = useState<Pointer | null>(null);
  return [
    pointer,
    {
      onPointerMove: (event) => setPointer(event.buttons === 0 ? pointerOf(event) : null),
      onPointerLeave: () => setPointer(null),
    },
  ];
}
