import { useMemo, useState, type ReactNode } from 'react';
import {
  formatFigure,
  previewLength,
  previewValues,
  type BufferPreview,
} from '#core/workload/file/preview.ts';
import { formatCount } from '#core/base/units.ts';
import { Button } from '../../ui/components/button.tsx';
import { Badge, Facts } from '../../ui/components/layout.tsx';
import { Picture } from '../../ui/components/picture.tsx';
import styles from './output-panel.module.css';

const FIRST_PAGE = 64;
const PAGE = 1024;

export function BufferPreviewPane({ preview }: { preview: BufferPreview }): ReactNode {
  const { name, typeName, count, summary, picture } = preview;
  const [[start, end], setShown] = useState([0, FIRST_PAGE]);
  const values = useMemo(() => previewValues(preview, start, end), [preview, start, end]);
  const kept = previewLength(preview);
  const longest = Math.max(0, ...values.map((value) => value.length));
  const indexWidth = `[${start + values.length - 1}]`.length;
  const showFrom = (first: number) => () => setShown([first, first + PAGE]);
  return (
    <div className={styles.preview}>
      <Facts
        items={[
          ['Type', typeName],
          ['Elements', formatCount(count)],
          summary && ['Least', summary.exactMin ?? formatFigure(summary.min)],
          summary && ['Greatest', summary.exactMax ?? formatFigure(summary.max)],
          summary && ['Mean', formatFigure(summary.mean)],
          summary !== null &&
            summary.nanCount > 0 && [
              'NaN',
              <Badge tone="warning">{formatCount(summary.nanCount)}</Badge>,
            ],
        ]}
      />
      <div
        key={start}
        role="group"
        tabIndex={0}
        aria-label={`Values of ${name}`}
        className={styles.values}
      >
        <ol
          style={{
            gridTemplateColumns: `repeat(auto-fill, min(100%, ${longest + indexWidth + 3}ch))`,
          }}
        >
          {values.map((value, index) => (
            <li key={index}>
              <span className={styles.index} style={{ width: `${indexWidth}ch` }}>
                [{start + index}]
              </span>
              {value}
            </li>
          ))}
        </ol>
        {values.length < count && (
          <p className={styles.more}>
            {formatCount(start)} to {formatCount(start + values.length - 1)} of {formatCount(count)}
            .
            {start > 0 && (
              <Button variant="link" onClick={showFrom(start - PAGE)}>
                Earlier values
              </Button>
            )}
            {end < kept && (
              <Button variant="link" onClick={showFrom(end < PAGE ? 0 : end)}>
                More values
              </Button>
            )}
            {kept < count && (
              <span>
                For all of them, use <code>clscope run --dump {name}=FILE</code>.
              </span>
            )}
          </p>
        )}
      </div>
      {picture && (
        <Picture label={`${name} as a picture`} className={styles.picture} {...picture} />
      )}
    </div>
  );
}
