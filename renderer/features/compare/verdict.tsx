import type { ReactNode } from 'react';
import { roundingTolerance } from '#core/studies/compare/gate.ts';
import { describeVerdict, describeWarnings } from '#core/studies/compare/wording.ts';
import { Banner, type Tone } from '../../ui/components/banner.tsx';
import { Button } from '../../ui/components/button.tsx';
import { Checkbox } from '../../ui/components/inputs.tsx';
import { useModel } from '../../ui/host.ts';
import { app } from '../../model/app.ts';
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

/** A sum taken in another order is the commonest cause of another output. */
function AllowRounding({ compared }: { compared: Compared }): ReactNode {
  const activity = useModel(() => app.activities.shown('compare'));
  const isMeasuring = useModel(() => app.activities.isMeasuring);
  const tolerance = roundingTolerance(compared.comparison);
  if (!tolerance || activity?.state.source.kind !== 'compare') return null;
  const again = () => app.notices.attempt(app.versions.compareAgain(activity, Number(tolerance)));
  return (
    <Button disabled={isMeasuring} onClick={again}>
      Allow an error of {tolerance}
    </Button>
  );
}

/** Only the user knows whether the host computes on what an iteration downloaded. */
function Independence({ compared }: { compared: Compared }): ReactNode {
  const path = useModel(() => app.activities.shown('compare')?.state.provenance?.path);
  const isMeasuring = useModel(() => app.activities.isMeasuring);
  const { isIndependent } = compared.comparison;
  if (isIndependent === undefined || path === undefined) return null;
  return (
    <Checkbox
      label="The iterations are independent"
      title="No iteration needs what an earlier one downloaded. Compares again."
      checked={isIndependent}
      disabled={isMeasuring}
      onChange={(now) => app.notices.attempt(app.captures.compareAs(path, now))}
    />
  );
}

export function VerdictBanner({ compared }: { compared: Compared }): ReactNode {
  const { tone, headline, details, warnings } = verdictOf(compared);
  return (
    <section aria-label="Verdict" className={styles.verdict} tabIndex={0}>
      <Banner
        tone={tone}
        title={headline}
        actions={
          <>
            <AllowRounding compared={compared} />
            <Independence compared={compared} />
          </>
        }
      >
        {details && <p>{details}</p>}
        {warnings.map((warning) => (
          <p key={warning}>Warning for {warning}</p>
        ))}
      </Banner>
    </section>
  );
}
