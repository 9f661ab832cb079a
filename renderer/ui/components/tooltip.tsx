import { Tooltip as Primitive } from 'radix-ui';
import { useLayoutEffect, useRef, type ReactElement, type ReactNode } from 'react';
import { createPortal } from 'react-dom';
import styles from './popup.module.css';

interface TooltipProps {
  content: ReactNode;
  children: ReactElement;
}

/** Explains a control on hover and on focus. */
export function Tooltip({ content, children }: TooltipProps): ReactNode {
  return (
    <Primitive.Provider delayDuration={400}>
      <Primitive.Root>
        <Primitive.Trigger asChild>{children}</Primitive.Trigger>
        <Primitive.Portal>
          <Primitive.Content className={styles.tooltip} sideOffset={6} collisionPadding={8}>
            {content}
          </Primitive.Content>
        </Primitive.Portal>
      </Primitive.Root>
    </Primitive.Provider>
  );
}

const POINTER_GAP = 14;

/** After the pointer where that fits, else before it. */
function placeBeside(pointer: number, length: number, room: number): number {
  const after = pointer + POINTER_GAP;
  return after + length <= room ? after : Math.max(0, pointer - POINTER_GAP - length);
}

interface PointerTooltipProps {
  clientX: number;
  clientY: number;
  children: ReactNode;
}

/** Describes the mark under the pointer on a canvas or a chart, and stays inside the window. */
export function PointerTooltip({ clientX, clientY, children }: PointerTooltipProps): ReactNode {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const box = ref.current;
    if (!box) return;
    const left = placeBeside(clientX, box.offsetWidth, innerWidth);
    const top = placeBeside(clientY, box.offsetHeight, innerHeight);
    box.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
  });
  return createPortal(
    <div ref={ref} role="tooltip" className={styles.pointerTooltip}>
      {children}
    </div>,
    document.body,
  );
}
