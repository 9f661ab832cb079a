import type { ReactNode } from 'react';
import { formatCount, formatPercent, formatShortCount, NO_VALUE } from '#core/base/units.ts';
import { DEVICE_MODELS, type DeviceModel } from '#core/studies/explain/device-models.ts';
import type { Counts, KernelExplanation, Place } from '#core/studies/explain/model.ts';
import { describeOccupancy, type Occupancy } from '#core/studies/explain/occupancy.ts';
import { Facts, Section } from '../../ui/components/layout.tsx';
import { isAt, nameOfPlace, PlaceLink } from './places.tsx';
import styles from './side.module.css';

const MOST_NOT_COUNTED = 20;

/** A label that begins with a space belongs to the row above it. */
function countRows({ transaction }: DeviceModel): [string, keyof Counts][] {
  return [
    ['FLOPs, half', 'halfFlops'],
    ['FLOPs, float', 'floatFlops'],
    ['FLOPs, double', 'doubleFlops'],
    ['Integer operations', 'integerOps'],
    ['Costly operations', 'costlyOps'],
    [`Load ${transaction}s`, 'loadTransactions'],
    [' needed', 'idealLoadTransactions'],
    [`Store ${transaction}s`, 'storeTransactions'],
    [' needed', 'idealStoreTransactions'],
    [`Constant ${transaction}s`, 'constantTransactions'],
    [' needed', 'idealConstantTransactions'],
    ['Local load passes', 'localLoadPasses'],
    [' needed', 'idealLocalLoadPasses'],
    ['Local store passes', 'localStorePasses'],
    [' needed', 'idealLocalStorePasses'],
    ['Atomics', 'atomics'],
    [' that collide', 'atomicCollisions'],
    ['Image reads', 'imageReads'],
    ['Image writes', 'imageWrites'],
    ['Barriers', 'barriers'],
    ['Active lanes', 'activeLanes'],
  ];
}

function CountCell({ counts, of }: { counts: Counts | undefined; of: keyof Counts }): ReactNode {
  const value = counts?.[of];
  if (!value) return <td>{NO_VALUE}</td>;
  if (of === 'activeLanes') return <td>{Number(value.toFixed(1))}</td>;
  return <td title={formatCount(Math.round(value))}>{formatShortCount(value)}</td>;
}

/** All that the kernel did, beside the selected line's part of it. */
export function CountsTable({
  kernel,
  selected,
}: {
  kernel: KernelExplanation;
  selected: Place;
}): ReactNode {
  const { totals, lines, model } = kernel;
  if (!totals) return null;
  const line = lines.find((each) => isAt(each, selected));
  return (
    <table aria-label="Counts" className={styles.counts}>
      <thead>
        <tr>
          <th scope="col">Counts</th>
          <th scope="col" title={nameOfPlace(selected, kernel)}>
            Line {selected.line}
          </th>
          <th scope="col">Launch</th>
        </tr>
      </thead>
      <tbody>
        {countRows(DEVICE_MODELS[model])
          .filter(([, key]) => totals[key])
          .map(([label, key]) => (
            <tr key={key} data-part={label.startsWith(' ')}>
              <th scope="row">{label.trim()}</th>
              <CountCell counts={line} of={key} />
              <CountCell counts={totals} of={key} />
            </tr>
          ))}
      </tbody>
    </table>
  );
}

export function OccupancyFacts({ occupancy }: { occupancy: Occupancy }): ReactNode {
  return (
    <Section title="Occupancy">
      <p className={occupancy.known ? undefined : styles.caption}>{describeOccupancy(occupancy)}</p>
      {occupancy.known && (
        <>
          <progress aria-label="Occupancy" className={styles.meter} value={occupancy.share} />
          <Facts
            items={occupancy.limits.map(({ resource, groups, use }) => [
              resource[0].toUpperCase() + resource.slice(1),
              `${Number(groups.toFixed(1))} (${use})`,
            ])}
          />
          <p className={styles.caption}>
            Derived: how many groups each resource allows on a compute unit at once.
          </p>
        </>
      )}
    </Section>
  );
}

function describeError(error: number | null): string {
  if (error === null) return 'unknown';
  return error === 0
    ? 'none seen'
    : `${error < 0.01 ? '' : '±'}${formatPercent(error)}, at 95% confidence`;
}

export function MethodFacts({ kernel }: { kernel: KernelExplanation }): ReactNode {
  const { global, local, groups, sampledGroups, sampleError, totals, notCounted, notes } = kernel;
  const sizes = (each: number[]) => each.map(formatCount).join(' × ');
  const isSample = sampledGroups < groups;
  const more = notCounted.length - MOST_NOT_COUNTED;
  return (
    <>
      {notCounted.length > 0 && (
        <Section title="Not counted">
          <ul className={styles.omissions}>
            {notCounted.slice(0, MOST_NOT_COUNTED).map((omission, at) => (
              <li key={at}>
                <PlaceLink place={omission} kernel={kernel} /> {omission.what}
              </li>
            ))}
            {more > 0 && <li>and {formatCount(more)} more, which Export saves too</li>}
          </ul>
        </Section>
      )}
      <Section title={totals ? 'How it was counted' : 'How it was checked'}>
        <Facts
          items={[
            ['Launch', `${sizes(global)} in groups of ${sizes(local)}`],
            [
              'Sample',
              `${isSample ? `${formatCount(sampledGroups)} of` : 'all'} ${formatCount(groups)} groups`,
            ],
            isSample && totals && ['Its error', describeError(sampleError)],
          ]}
        />
        {notes.map((note) => (
          <p key={note} className={styles.caption}>
            {note}
          </p>
        ))}
      </Section>
    </>
  );
}
