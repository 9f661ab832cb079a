import { useEffect, useReducer, type ComponentType, type ReactNode } from 'react';
import { whileBusy } from '../../platform/busy.ts';

/**
 * A component whose code is fetched when it is first shown. `React.lazy` would hold it back for
 * 300 ms once it has suspended, where loading it from disk takes a frame or two.
 */
export function onDemand<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
): ComponentType<Props> {
  let Loaded: ComponentType<Props> | undefined;
  let fault: unknown;

  async function fetchCode(): Promise<void> {
    try {
      Loaded = (await load()).default;
    } catch (error) {
      fault = error;
    }
  }

  return function OnDemand(props: Props): ReactNode {
    const [, renderAgain] = useReducer((renders: number) => renders + 1, 0);
    const waiting = !Loaded;
    useEffect(() => {
      if (waiting) void whileBusy(fetchCode().then(renderAgain));
    }, [waiting]);
    if (fault) throw fault;
    return Loaded && <Loaded {...props} />;
  };
}
