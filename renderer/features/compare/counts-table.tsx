import type { ReactNode } from 'react';
import { describeFindings, formatCountChange, formatFigure } from '#core/studies/compare/counts.ts';
import type { Comparison, CountChanges } from '#core/studies/compare/model.ts';
import { distinctNames } from '#core/studies/compare/wording.ts';
import { DEVICE_MODELS } from '#core/studies/explain/device-models.ts';
import styles from './compare.module.css';

function Kernel({ changes, names }: { changes: CountChanges; names: string[] }): ReactNode {
  const { kernel, model, figures } = changes;
  return (
    <>
      <table className={styles.counts} aria-label={`Counts of ${kernel}`}>
        <thead>
          <tr>
            {[`${kernel}, counted as ${DEVICE_MODELS[model].label}`, ...names, 'Change'].map(
              (title, at) => (
                <th key={at} scope="col">
                  {title}
                </th>
              ),
            )}
          </tr>
        </thead>
        <tbody>
          {figures.map((figure) => (
            <tr key={figure.key} data-changed={figure.hasChanged}>
              <th scope="row">{figure.label}</th>
              <td>{formatFigure(figure, figure.before)}</td>
              <td>{formatFigure(figure, figure.after)}</td>
              <td>{formatCountChange(figure)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {describeFindings(changes).map((text) => (
        <p key={text}>{text}</p>
      ))}
    </>
  );
}

/** The version in focus against the baseline. With the baseline in focus, all the others. */
export function CountsTable({
  comparison,
  focus,
}: {
  comparison: Comparison;
  focus: number;
}): ReactNode {
  const { counts = [], baseline } = comparison;
  const names = distinctNames(comparison);
  const own = counts.filter(({ result }) => result === focus);
  return (
    <div className={styles.method} tabIndex={0}>
      {(own.length > 0 ? own : counts).map((changes, at) => (
        <Kernel key={at} changes={changes} names={[names[baseline ?? 0], names[changes.result]]} />
      ))}
    </div>
  );
}
