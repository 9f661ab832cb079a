import type { ReactNode } from 'react';
import type { BufferPreview } from '#core/workload/file/preview.ts';
import { formatCount, NO_VALUE } from '#core/base/units.ts';
import { Badge, Facts } from '../../ui/components/layout.tsx';
import { Picture } from '../../ui/components/picture.tsx';
import styles from './output-panel.module.css';

function formatValue(value: number): string {
  if (Number.isNaN(value)) return NO_VALUE;
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(7)));
}

export function BufferPreviewPane({ preview }: { preview: BufferPreview }): ReactNode {
  const { name, typeName, count, head, summary, picture } = preview;
  const longest = Math.max(0, ...head.map((value) => value.length));
  return (
    <div className={styles.preview}>
      <Facts
        items={[
          ['Type', typeName],
          ['Elements', formatCount(count)],
          summary && ['Least', formatValue(summary.min)],
          summary && ['Greatest', formatValue(summary.max)],
          summary && ['Mean', formatValue(summary.mean)],
          summary !== null &&
            summary.nanCount > 0 && [
              'NaN',
              <Badge tone="warning">{formatCount(summary.nanCount)}</Badge>,
            ],
        ]}
      />
      <div role="group" tabIndex={0} aria-label={`Values of ${name}`} className={styles.values}>
        <ol style={{ gridTemplateColumns: `repeat(auto-fill, min(100%, ${longest + 7}ch))` }}>
          {head.map((value, index) => (
            <li key={index}>
              <span className={styles.index}>[{index}]</span>
              {value}
            </li>
          ))}
        </ol>
        {head.length < count && (
          <p className={styles.more}>
            The first {formatCount(head.length)} of {formatCount(count)}. For all of them, use{' '}
            <code>clscope run --dump {name}=FILE</code>.
          </p>
        )}
      </div>
      {picture && (
        <Picture label={`${name} as a picture`} className={styles.picture} {...picture} />
      )}
    </div>
  );
}
