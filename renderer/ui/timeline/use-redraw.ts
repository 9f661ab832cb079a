import { useLayoutEffect } from 'react';

interface Source {
  subscribe(listener: () => void): () => void;
}

/** Draws at once when `draw` changes, and at most once a frame when a source does, without React. */
export function useRedraw(draw: () => void, first: Source, second?: Source): void {
  useLayoutEffect(() => {
    let request = 0;
    const schedule = (): void => {
      request ||= requestAnimationFrame(() => {
        request = 0;
        draw();
      });
    };
    const subscriptions = [first.subscribe(schedule), second?.subscribe(schedule)];
    document.fonts.addEventListener('loadingdone', schedule);
    draw();
    return () => {
      for (const unsubscribe of subscriptions) unsubscribe?.();
      document.fonts.removeEventListener('loadingdone', schedule);
      cancelAnimationFrame(request);
    };
  }, [draw, first, second]);
}
