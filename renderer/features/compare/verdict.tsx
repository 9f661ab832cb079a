import type { ReactNode } from 'react';
import { describeVerdict, describeWarnings } from '#core/studies/compare/wording.ts';
import { Banner, type Tone } from '../../ui/components/banner.tsx';
import type { Compared } from '../../model/activities/comparison.ts';
import styles from './compare.module.css';

const TONES = { gain: 'success', loss: 'warning', fault: 'warning', unclear: 'info' } as const;

interface Verdict {
  tone: Tone;
  headline: string;
  details: string;
  warnings: string[];
}

/** The same in the window and in a picture. */
export function verdictOf({ comparison, runs }: Compared): Verdict {
  const { outcome, headline, details } = describeVerdict(comparison, runs);
  const warnings = describeWarnings(comparison).map(({ message }) => message);
  return { tone: TONES[outcome], headline, details: details.join(' '), warnings };
}

export function VerdictBanner({ compared }: { compared: Compared }): ReactNode {
  const { tone, headline, details, warnings } = verdictOf(compared);
  return (
    <section aria-label="Verdict" className={styles.verdict} tabIndex={0}>
      <Banner tone={tone} title={headline}>
        {details && <p>{details}</p>}
        {warnings.map((warning) => (
          <p key={warning}>Warning for {warning}</p>
        ))}
      </Banner>
    </section>
  );
}
