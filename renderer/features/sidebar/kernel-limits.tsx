import type { ReactNode } from 'react';
import type { KernelLimits } from '#core/workload/program/model.ts';
import { countOf, formatBytes, formatCount } from '#core/base/units.ts';
import { Facts } from '../../ui/components/layout.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import styles from './sidebar.module.css';

export function KernelLimitsList({ limits }: { limits: KernelLimits }): ReactNode {
  const areOfChosenDevice = useModel(() => app.workbench.programsOnDevice !== undefined);
  if (!areOfChosenDevice)
    return <p className={styles.muted}>Unknown until it is built for this device.</p>;
  const { requiredWorkGroupSize: required, registers, spillBytes } = limits;
  return (
    <div className={styles.limits}>
      <Facts
        items={[
          ['Largest work-group', countOf(limits.maxWorkGroupSize, 'item')],
          required && ['Required work-group', required.join(' × ')],
          ['Preferred multiple', countOf(limits.preferredMultiple, 'item')],
          ['Local memory', formatBytes(limits.localMemoryBytes)],
          ['Private memory', formatBytes(limits.privateMemoryBytes)],
          registers !== null && ['Registers', formatCount(registers)],
          spillBytes !== null && ['Spilled', formatBytes(spillBytes)],
        ]}
      />
    </div>
  );
}
