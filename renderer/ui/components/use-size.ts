import { useCallback, useState, type RefCallback } from 'react';
import { shallow } from 'zustand/shallow';

export interface Size {
  width: number;
  height: number;
}

/**
 * Gives an element's content size whenever it changes, until the function that it returns is called.
 * An observer's first report comes a frame late, so the outer size stands in until then.
 */
export function watchSize(element: Element, onSize: (size: Size) => void): () => void {
  const observer = new ResizeObserver(([{ contentRect }]) =>
    onSize({ width: contentRect.width, height: contentRect.height }),
  );
  // This box also changes when the window moves to a screen with another scale factor.
  observer.observe(element, { box: 'device-pixel-content-box' });
  const { width, height } = element.getBoundingClientRect();
  onSize({ width, height });
  return () => observer.disconnect();
}

/** For a state's setter: it keeps the old value where the new one is alike, and so renders nothing. */
export function unlessAlike<State>(next: State): (known: State) => State {
  return (known) => (shallow(known, next) ? known : next);
}

/** An element's content size in CSS pixels; zero until it has been laid out. */
export function useSize(): Size & { ref: RefCallback<Element> } {
  const [size, setSize] = useState<Size>({ width: 0, height: 0 });
  const ref = useCallback(
    (element: Element) => watchSize(element, (next) => setSize(unlessAlike(next))),
    [],
  );
  return { ...size, ref };
}
