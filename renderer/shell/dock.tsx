import { useLayoutEffect, useState, type ReactNode } from 'react';
import { Group, Panel, Separator, usePanelRef } from 'react-resizable-panels';
import styles from './workspace.module.css';

interface DockProps {
  side: 'left' | 'bottom';
  /** Names the handle between the two parts. */
  label: string;
  open: boolean;
  /** In pixels, except the greatest, which is a percentage. */
  size: number;
  minSize: number;
  maxSize: string;
  closedSize: number;
  /** The user has moved the handle: to this size, or with null all the way shut. */
  onResize(pixels: number | null): void;
  docked: ReactNode;
  children: ReactNode;
}

/** A resizable part along one side of the rest. */
export function Dock(props: DockProps): ReactNode {
  const { side, label, open, size, minSize, maxSize, closedSize, onResize, docked } = props;
  const panel = usePanelRef();
  const wanted = open ? size : closedSize;
  const [firstSize] = useState(wanted);
  useLayoutEffect(() => panel.current?.resize(wanted), [panel, wanted]);

  function reportSize() {
    const { current } = panel;
    if (current) onResize(current.isCollapsed() ? null : Math.round(current.getSize().inPixels));
  }

  const handle = <Separator key="handle" aria-label={label} className={styles.separator} />;
  const dockedPart = (
    <Panel
      key="docked"
      id={`${side}-docked`}
      panelRef={panel}
      collapsible
      collapsedSize={closedSize}
      defaultSize={firstSize}
      minSize={minSize}
      maxSize={maxSize}
      groupResizeBehavior="preserve-pixel-size"
      style={{ overflow: 'hidden' }}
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
      {side === 'left' && [dockedPart, handle]}
      <Panel id={`${side}-rest`}>{props.children}</Panel>
      {side === 'bottom' && [handle, dockedPart]}
    </Group>
  );
}
