import { useState, type ReactNode } from 'react';
import { Group, Panel, Separator, usePanelRef } from 'react-resizable-panels';
import styles from './workspace.module.css';

interface DockProps {
  side: 'left' | 'bottom';
  /** Names the handle between the two parts. */
  label: string;
  /** Numbers are pixels. */
  size: number | string;
  minSize: number;
  maxSize: string;
  onResize(pixels: number): void;
  /** False while it is hidden. */
  docked: ReactNode;
  children: ReactNode;
}

/** A resizable part along one side of the rest. */
export function Dock(props: DockProps): ReactNode {
  const { side, label, size, minSize, maxSize, onResize, docked, children } = props;
  const panel = usePanelRef();
  // A new default would lay the group out afresh, so it changes only while the part is hidden.
  const [defaultSize, setDefaultSize] = useState(size);
  if (!docked && defaultSize !== size) setDefaultSize(size);

  function reportSize() {
    if (panel.current) onResize(Math.round(panel.current.getSize().inPixels));
  }

  const handle = <Separator key="handle" aria-label={label} className={styles.separator} />;
  const dockedPart = (
    <Panel
      key="docked"
      id={`${side}-docked`}
      panelRef={panel}
      defaultSize={defaultSize}
      minSize={minSize}
      maxSize={maxSize}
      groupResizeBehavior={
        typeof size === 'number' ? 'preserve-pixel-size' : 'preserve-relative-size'
      }
    >
      {docked}
    </Panel>
  );
  return (
    <Group
      orientation={side === 'left' ? 'horizontal' : 'vertical'}
      onLayoutChanged={(_, { isUserInteraction }) => {
        if (isUserInteraction) requestAnimationFrame(reportSize);
      }}
    >
      {docked && side === 'left' && [dockedPart, handle]}
      <Panel id={`${side}-rest`}>{children}</Panel>
      {docked && side === 'bottom' && [handle, dockedPart]}
    </Group>
  );
}
