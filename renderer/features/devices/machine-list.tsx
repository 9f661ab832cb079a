import { Pencil, Server, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { countOf } from '#core/base/units.ts';
import { Banner, FailureBanner } from '../../ui/components/banner.tsx';
import { Button, IconButton } from '../../ui/components/button.tsx';
import { Badge } from '../../ui/components/layout.tsx';
import { Progress } from '../../ui/components/progress.tsx';
import { app } from '../../model/app.ts';
import type { OtherMachine } from '../../model/workbench/machines.ts';
import { useModel } from '../../ui/host.ts';
import styles from './machines.module.css';

function Status({ connection, listing, isListing }: OtherMachine): ReactNode {
  if (connection.status === 'connecting') return <Progress {...connection.progress} />;
  if (isListing) return <Progress label="Asking its drivers for their devices" />;
  const isConnected = connection.status === 'connected';
  const notes = [
    listing && countOf(listing.devices.length, 'device'),
    !isConnected && listing?.devices.length && 'the next run connects again',
  ];
  return (
    <>
      <Badge tone={isConnected ? 'success' : undefined}>
        {isConnected ? 'Connected' : 'Not connected'}
      </Badge>
      <span>{notes.filter(Boolean).join(' · ')}</span>
    </>
  );
}

function MachineRow({ machine }: { machine: OtherMachine }): ReactNode {
  const { destination, prefix, connection, listing } = machine;
  const { machines, devices, notices } = app;
  const failure = connection.status === 'failed' ? connection.failure : machine.failure;
  const action = { connecting: 'Cancel', connected: 'Disconnect', idle: null, failed: null }[
    connection.status
  ];
  return (
    <li data-status={connection.status}>
      <div className={styles.row}>
        <Server aria-hidden />
        <strong title={destination}>{destination}</strong>
        {prefix && <code title={prefix}>{prefix}</code>}
        <span className={styles.status}>
          <Status {...machine} />
        </span>
        <Button
          onClick={() =>
            notices.attempt(
              action ? machines.disconnect(destination) : devices.useMachine(destination),
            )
          }
        >
          {action ?? 'Connect'}
        </Button>
        <IconButton
          icon={Pencil}
          label={`Change the prefix of ${destination}`}
          onClick={() => machines.showDialog({ destination, prefix })}
        />
        <IconButton
          icon={Trash2}
          label={`Remove ${destination}`}
          onClick={() => notices.attempt(machines.remove(destination))}
        />
      </div>
      {failure && <FailureBanner failure={failure} />}
      {listing?.devices.length === 0 &&
        listing.problems.map(({ message, fix }) => (
          <Banner key={message} tone="warning" title={message}>
            {fix}
          </Banner>
        ))}
    </li>
  );
}

export function MachineList(): ReactNode {
  const machines = useModel(() => app.machines.state.all);
  return (
    machines.length > 0 && (
      <ul aria-label="Machines" className={styles.list}>
        {machines.map((machine) => (
          <MachineRow key={machine.destination} machine={machine} />
        ))}
      </ul>
    )
  );
}
