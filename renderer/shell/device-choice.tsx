import type { ReactNode } from 'react';
import { choiceOf } from '#core/protocol/machines.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import { Select } from '../ui/components/inputs.tsx';
import { app } from '../model/app.ts';
import { useModel } from '../ui/host.ts';
import styles from './toolbar.module.css';

function labelOf({ index, name, type, host, api }: DeviceInfo): string {
  const kind = type === 'cpu' || type === 'gpu' ? type.toUpperCase() : 'Device';
  return `${host === undefined ? '' : `${host} · `}${kind} ${index} · ${name}${api === 'cuda' ? ' (CUDA)' : ''}`;
}

/** Every machine's devices, the machines that have not been asked yet, and the way to add one. */
export function DeviceChoice(): ReactNode {
  const { devices, chosen, listing, awaited } = useModel(() => app.devices.state);
  const machines = useModel(() => app.machines.state.all);
  const absence = listing ? 'Looking for devices…' : 'No OpenCL device';
  const options = [
    ...(chosen ? [] : [{ value: '', label: absence, pick: () => undefined }]),
    ...devices.map((device) => ({
      value: choiceOf(device),
      label: labelOf(device),
      pick: () => app.devices.choose(device),
    })),
    ...machines
      .filter(({ destination, listing }) => destination === awaited || !listing?.devices.length)
      .map(({ destination }) => ({
        value: `@${destination}`,
        label:
          destination === awaited ? `${destination} · connecting…` : `Connect to ${destination}`,
        pick: () => app.notices.attempt(app.devices.useMachine(destination)),
      })),
    { value: 'add', label: 'Add a machine…', pick: () => app.machines.showDialog() },
  ];
  return (
    <Select
      aria-label="Device"
      title={chosen ? `${labelOf(chosen)} (${chosen.platform})` : undefined}
      className={styles.device}
      value={awaited === null ? (chosen ? choiceOf(chosen) : '') : `@${awaited}`}
      options={options}
      onChange={(picked) => options.find(({ value }) => value === picked)?.pick()}
    />
  );
}
