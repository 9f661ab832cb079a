import type { ReactNode } from 'react';
import { formatDate } from '#core/base/units.ts';
import { Facts, Section } from '../../ui/components/layout.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import styles from './sidebar.module.css';

/** A file's or a recording's device need not be the one in the toolbar. */
export function RunOrigin(): ReactNode {
  const run = useModel(() => (app.onScreen === app.run ? app.run?.state : null));
  if (!run?.trace || run.source.kind === 'run') return null;
  const { devices, meta } = run.trace;
  const facts = Object.entries({
    Device: [...new Set(devices.map(({ name }) => name))].join(', '),
    Machine: devices.at(0)?.host,
    Driver: meta.driver,
    Ordering: meta.ordering,
    Date: formatDate(meta.recordedAt),
  }).flatMap(([label, text]): [string, ReactNode][] =>
    text
      ? [
          [
            label,
            <span key={label} title={text}>
              {text}
            </span>,
          ],
        ]
      : [],
  );
  if (facts.length === 0) return null;
  return (
    <div className={styles.origin}>
      <Section title="Recorded on">
        <Facts items={facts} />
      </Section>
    </div>
  );
}
