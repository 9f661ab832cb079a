import type { ReactNode } from 'react';
import { describeVerdict } from '#core/studies/compare/wording.ts';
import { Banner } from '../../ui/components/banner.tsx';
import type { Compared } from '../../model/activities/comparison.ts';

export function VerdictBanner({
  compared: { comparison, runs },
}: {
  compared: Compared;
}): ReactNode {
  const { headline, details } = describeVerdict(comparison, runs);
  const wrong = comparison.results.some(({ verdict }) => verdict === 'wrong');
  const calmTone = comparison.winner === null ? 'info' : 'success';
  return (
    <section aria-label="Verdict">
      <Banner tone={wrong ? 'warning' : calmTone} title={headline}>
        {details.length > 0 && <p>{details.join(' ')}</p>}
      </Banner>
    </section>
  );
}
