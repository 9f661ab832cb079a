import type { ReactNode } from 'react';
import { formatPercent, formatShortCount, NO_VALUE } from '#core/base/units.ts';
import {
  COMPARABLE_COUNTS,
  HARDWARE_METHOD,
  hardwareFacts,
  mainStalls,
} from '#core/studies/explain/hardware/wording.ts';
import type { Counts, KernelExplanation, Place, Stall } from '#core/studies/explain/model.ts';
import { Facts, Section } from '../../ui/components/layout.tsx';
import { isAt } from './places.tsx';
import styles from './side.module.css';

function Figures({ titles, rows }: { titles: string[]; rows: string[][] }): ReactNode {
  if (rows.length === 0) return null;
  return (
    <table aria-label={titles[0]} className={styles.counts}>
      <thead>
        <tr>
          {titles.map((title) => (
            <th key={title} scope="col">
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(([label, ...cells]) => (
          <tr key={label}>
            <th scope="row">{label}</th>
            {cells.map((cell, at) => (
              <td key={at}>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function stallRows(ofLaunch: Stall[], ofLine: Stall[] = []): string[][] {
  const reasons = new Set(
    [...mainStalls(ofLaunch), ...mainStalls(ofLine)].map(({ reason }) => reason),
  );
  return Array.from(reasons, (reason) => [
    reason[0].toUpperCase() + reason.slice(1),
    ...[ofLine, ofLaunch].map((stalls) => {
      const share = stalls.find((each) => each.reason === reason)?.share;
      return share ? formatPercent(share) : NO_VALUE;
    }),
  ]);
}

function comparedRows(measured: Counts, counted: Counts | null): string[][] {
  return COMPARABLE_COUNTS.filter(([, key]) => measured[key] || counted?.[key]).map(
    ([label, key]) => [
      label,
      ...[measured, counted].map((counts) => formatShortCount(counts?.[key] ?? 0)),
    ],
  );
}

export function HardwareFacts({
  kernel,
  selected,
}: {
  kernel: KernelExplanation;
  selected: Place;
}): ReactNode {
  const { hardware, isByHardware, whyNoHardware, lines, totals } = kernel;
  if (!hardware) {
    return (
      whyNoHardware && (
        <Section title="Hardware counters">
          <p className={styles.caption}>{whyNoHardware}</p>
        </Section>
      )
    );
  }
  const line = lines.find((each) => isAt(each, selected));
  return (
    <>
      <Section title="Hardware counters">
        <Facts items={hardwareFacts(hardware)} />
        <p className={styles.caption}>{HARDWARE_METHOD}</p>
      </Section>
      <Figures
        titles={['Waiting for', `Line ${selected.line}`, 'Launch']}
        rows={stallRows(hardware.stalls, line?.stalls)}
      />
      {!isByHardware && (
        <Figures
          titles={['Side by side', 'Hardware', 'Counted']}
          rows={comparedRows(hardware.totals, totals)}
        />
      )}
    </>
  );
}
