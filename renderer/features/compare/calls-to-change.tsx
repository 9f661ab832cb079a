import { Fragment, type ReactNode } from 'react';
import type { Comparison } from '#core/studies/compare/model.ts';
import styles from './compare.module.css';

export function CallsToChange({
  comparison,
  focus,
}: {
  comparison: Comparison;
  focus: number;
}): ReactNode {
  const { name, changes = [] } = comparison.results[focus];
  return (
    <div className={styles.method} role="region" aria-label="Calls to change" tabIndex={0}>
      <p>
        {changes.length > 0
          ? `To get ${name} in the program:`
          : `${name} was not shown to be faster. Choose an ordering that was.`}
      </p>
      <dl className={styles.calls}>
        {changes.map(({ site, change }) => (
          <Fragment key={site}>
            <dt>{site}</dt>
            <dd>{change}</dd>
          </Fragment>
        ))}
      </dl>
    </div>
  );
}
