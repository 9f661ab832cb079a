import type { ReactNode } from 'react';
import { countOf, formatShortCount } from '#core/base/units.ts';
import type { DeviceModel } from '#core/studies/explain/device-models.ts';
import type { Access } from '#core/studies/explain/model.ts';
import { describePattern } from '#core/studies/explain/wording.ts';
import { isWasteful } from './columns.ts';
import styles from './listing.module.css';

/** A macro can put hundreds on one line. */
const MOST_ACCESSES = 8;

function describeCost({ space, cost, idealCost }: Access, model: DeviceModel): string {
  if (cost === 0) return '';
  const unit = space === 'local' && model.banks ? 'passes' : `${model.transaction}s`;
  const [actual, ideal] = [cost, idealCost].map(formatShortCount);
  return `${actual} ${unit}${cost > idealCost && actual !== ideal ? `, ${ideal} needed` : ''}`;
}

/** A line's loads, stores and atomics, each with its pattern in words. */
export function Accesses({
  accesses,
  model,
}: {
  accesses: Access[];
  model: DeviceModel;
}): ReactNode {
  const more = accesses.length - MOST_ACCESSES;
  const shown =
    more > 0 ? accesses.toSorted((a, b) => b.cost - a.cost).slice(0, MOST_ACCESSES) : accesses;
  return (
    <ul aria-label="Accesses of this line" className={styles.accesses}>
      {shown.map((access, at) => (
        <li key={at}>
          <span title={access.text}>
            {access.space} {access.kind} of <code>{access.memory}</code>
          </span>
          <b data-wasteful={access.cost > 0 && isWasteful(access.idealCost, access.cost)}>
            {describePattern(access.pattern)}
            {access.pattern.along === 'turns' && ', turn by turn'}
          </b>
          <span>{describeCost(access, model)}</span>
        </li>
      ))}
      {more > 0 && <li>and {countOf(more, 'cheaper access', 'cheaper accesses')}</li>}
    </ul>
  );
}
