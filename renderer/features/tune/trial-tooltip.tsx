import type { ReactNode } from 'react';
import { countOf, formatDuration } from '#core/base/units.ts';
import type { Trial } from '#core/studies/tune/model.ts';
import { describeConfiguration } from '#core/studies/tune/wording.ts';
import type { Pointer } from '../../ui/charts/use-pointer.ts';
import { Facts } from '../../ui/components/layout.tsx';
import { PointerTooltip } from '../../ui/components/tooltip.tsx';

export function TrialTooltip({ pointer, trial }: { pointer: Pointer; trial: Trial }): ReactNode {
  const { status, medianNs, minNs, maxNs, runs, problem } = trial;
  const range = `${formatDuration(minNs)} to ${formatDuration(maxNs)}`;
  return (
    <PointerTooltip {...pointer}>
      <strong>{describeConfiguration(trial)}</strong>
      <Facts
        items={[
          medianNs !== null && ['Median', formatDuration(medianNs)],
          medianNs !== null && ['Range', runs ? `${range}, in ${countOf(runs, 'run')}` : range],
          problem !== null && [status === 'wrong' ? 'Wrong output' : 'Failed', problem],
        ]}
      />
    </PointerTooltip>
  );
}
