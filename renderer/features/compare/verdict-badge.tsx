import type { ReactNode } from 'react';
import type { Comparison, Verdict } from '#core/studies/compare/model.ts';
import type { Tone } from '../../ui/components/banner.tsx';
import { Badge } from '../../ui/components/layout.tsx';

const TONES: Partial<Record<Verdict, Tone>> = {
  faster: 'success',
  slower: 'warning',
  wrong: 'danger',
};

export function VerdictBadge({
  comparison,
  index,
}: {
  comparison: Comparison;
  index: number;
}): ReactNode {
  const { verdict, fault } = comparison.results[index];
  return (
    <>
      <Badge tone={TONES[verdict]} title={fault}>
        {verdict}
      </Badge>
      {index === comparison.winner && <Badge tone="info">best</Badge>}
    </>
  );
}
