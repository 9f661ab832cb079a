import { useEffect, useEffectEvent } from 'react';
import { useHost } from '../host.ts';

/** Gives the Export menu the picture of this view, while the component is shown. */
export function usePictureExport(save: (extension: 'png' | 'svg') => void, isOffered = true): void {
  const { commands } = useHost();
  const saveLatest = useEffectEvent(save);
  useEffect(() => {
    if (!isOffered) return undefined;
    return commands.offer({
      'file.export-png': () => saveLatest('png'),
      'file.export-svg': () => saveLatest('svg'),
    });
  }, [commands, isOffered]);
}
