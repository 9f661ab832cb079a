import type { ReactNode } from 'react';
import { describeEdit, numberedLines } from '#core/studies/compare/before-and-after.ts';
import type { Edit } from '#core/studies/compare/model.ts';
import styles from './edits.module.css';

function Difference({ edit }: { edit: Edit }): ReactNode {
  const lines = numberedLines(edit);
  const changed = lines.filter(({ sign }) => sign === '+' || sign === '-').length;
  return (
    <figure aria-label={`Edits of ${edit.name}`} className={styles.edit}>
      <figcaption>{describeEdit(edit)}</figcaption>
      {lines.map(({ sign, text, line }, place) =>
        sign === '@' ? (
          place > 0 && <hr key={place} />
        ) : (
          <code key={place} data-sign={sign} data-line={line}>
            {sign + text}
          </code>
        ),
      )}
      {lines.length === 0 && <p>The two have too little in common to be set line against line.</p>}
      {changed < edit.added + edit.removed && <p>The rest is left out.</p>}
    </figure>
  );
}

export function Edits({ edits }: { edits: Edit[] }): ReactNode {
  return (
    <div className={styles.edits} tabIndex={0} role="group" aria-label="Difference in the source">
      {edits.map((edit, place) => (
        <Difference key={place} edit={edit} />
      ))}
    </div>
  );
}
