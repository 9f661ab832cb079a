import type { ReactNode } from 'react';
import { describeSite } from '#core/analysis/call-sites/sites.ts';
import { NO_STACK, type StackFrame } from '#core/trace/host-model.ts';
import type { Trace } from '#core/trace/model.ts';
import { callSiteOf, framesOf, placeOf } from '#core/trace/stacks.ts';
import { classNames } from '../../../ui/components/class-names.ts';
import { Section } from '../../../ui/components/layout.tsx';
import styles from './call-stack.module.css';

function detailsOf({ file, line, module, source }: StackFrame): string {
  return [file === undefined ? module : `${file}:${line ?? ''}`, source?.trim()]
    .filter(Boolean)
    .join('\n');
}

/** A call site, and the text of its line where that was recorded. */
export function SiteLine({
  frame,
  className,
}: {
  frame: StackFrame;
  className?: string;
}): ReactNode {
  return (
    <p className={classNames(styles.site, className)} title={detailsOf(frame)}>
      <span>{describeSite(frame)}</span>
      {frame.source && <code>{frame.source.trim()}</code>}
    </p>
  );
}

/** Innermost first. Frames that only pass the call on are dimmed. */
export function StackSection({ trace, stack }: { trace: Trace; stack: number }): ReactNode {
  if (stack === NO_STACK) return null;
  const site = callSiteOf(trace, stack);
  return (
    <Section title="Call stack">
      <ol className={styles.stack}>
        {framesOf(trace, stack).map((frame, at) => (
          <li
            key={at}
            title={detailsOf(frame)}
            data-wrapper={frame.wrapper}
            data-site={frame === site || undefined}
          >
            {frame.function !== undefined && <span>{frame.function}</span>}
            <span className={styles.place}>{placeOf(frame)}</span>
          </li>
        ))}
      </ol>
    </Section>
  );
}
