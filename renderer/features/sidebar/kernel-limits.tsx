import type { ReactNode } from 'react';
import type { KernelInfo } from '#core/workload/program/model.ts';
import { countOf, formatBytes, formatCount } from '#core/base/units.ts';
import { Facts } from '../../ui/components/layout.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import styles from './sidebar.module.css';

export function KernelLimitsList({
  kernel: { limits, isCuda },
}: {
  kernel: KernelInfo;
}): ReactNode {
  const areOfChosenDevice = useModel(
    () =>
      app.workbench.programsOnDevice !== undefined &&
      (!isCuda || app.devices.chosenIn('cuda')?.api === 'cuda'),
  );
  if (!areOfChosenDevice)
    return <p className={styles.muted}>Unknown until it is built for this device.</p>;
  const { requiredWorkGroupSize: required, registers, spillBytes } = limits;
  const [group, item] = isCuda ? ['block', 'thread'] : ['work-group', 'item'];
  return (
    <div className={styles.limits}>
      <Facts
        items={[
          [`Largest ${group}`, countOf(limits.maxWorkGroupSize, item)],
          required && [`Required ${group}`, required.join(' × ')],
          ['Preferred multiple', countOf(limits.preferredMultiple, item)],
          [isCuda ? 'Shared memory' : 'Local memory', formatBytes(limits.localMemoryBytes)],
          [isCuda ? 'Local memory' : 'Private memory', formatBytes(limits.privateMemoryBytes)],
          registers !== null && ['Registers', formatCount(registers)],
          spillBytes !== null && ['Spilled', formatBytes(spillBytes)],
        ]}
      />
    </div>
  );
}
