import { Check, Cpu, Plus, RefreshCw, Search, TriangleAlert } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { choiceOf } from '#core/protocol/machines.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import { countOf } from '#core/base/units.ts';
import { Banner, FailureBanner } from '../../ui/components/banner.tsx';
import { Button } from '../../ui/components/button.tsx';
import { EmptyState } from '../../ui/components/empty-state.tsx';
import { Checkbox, SearchInput } from '../../ui/components/inputs.tsx';
import { Badge, Bar, Spacer } from '../../ui/components/layout.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import styles from './devices-view.module.css';
import { MachineList } from './machine-list.tsx';
import { compareDevices, type PropertyGroup } from './properties.ts';

export default function DevicesView(): ReactNode {
  const { devices, problems, failure, listing } = useModel(() => app.devices.state);
  const [query, setQuery] = useState('');
  const [differencesOnly, setDifferencesOnly] = useState(false);
  const several = devices.length > 1;
  const groups = compareDevices(devices, {
    query,
    differencesOnly: differencesOnly && several,
  });
  const platforms = new Set(devices.map(({ platform }) => platform));
  const problemBanners = problems.map(({ message, fix }) => (
    <Banner key={message} tone="warning" title={message}>
      {fix}
    </Banner>
  ));
  return (
    <div className={styles.view}>
      <Bar>
        <SearchInput
          aria-label="Search limits and extensions"
          placeholder="Search limits and extensions"
          className={styles.search}
          value={query}
          onChange={setQuery}
        />
        {several && (
          <Checkbox
            label="Differences only"
            checked={differencesOnly}
            onChange={setDifferencesOnly}
          />
        )}
        <Spacer />
        <span className={styles.muted}>
          {countOf(devices.length, 'device')} on {countOf(platforms.size, 'platform')}
        </span>
        <Button
          icon={RefreshCw}
          disabled={listing}
          onClick={() => app.notices.attempt(app.devices.listAgain())}
        >
          Look again
        </Button>
        <Button icon={Plus} onClick={() => app.machines.showDialog()}>
          Add a machine
        </Button>
      </Bar>
      <div className={styles.scroller} tabIndex={0} role="group" aria-label="Devices and drivers">
        <div className={styles.problems}>
          <MachineList />
          {failure && <FailureBanner failure={failure} />}
          {devices.length === 0
            ? problemBanners
            : problems.length > 0 && (
                <details>
                  <summary className={styles.summary}>
                    <TriangleAlert aria-hidden />
                    {countOf(problems.length, 'note')} on drivers, with fixes
                  </summary>
                  {problemBanners}
                </details>
              )}
        </div>
        {devices.length === 0 ? (
          (listing || !failure) && <NoDevices listing={listing} />
        ) : groups.length === 0 ? (
          <EmptyState icon={Search} title="Nothing matches">
            No device has such a limit or extension. Try fewer words.
          </EmptyState>
        ) : (
          <DeviceTable devices={devices} groups={groups} />
        )}
      </div>
    </div>
  );
}

function NoDevices({ listing }: { listing: boolean }): ReactNode {
  if (listing) return <EmptyState busy title="Asking each driver for its devices" />;
  return (
    <EmptyState icon={Cpu} title="No OpenCL device was found">
      Kernels cannot run until a driver is installed, or a machine that has one is added. Saved
      traces and the example recordings open without one.
    </EmptyState>
  );
}

function DeviceTable(props: { devices: DeviceInfo[]; groups: PropertyGroup[] }): ReactNode {
  const { devices, groups } = props;
  const chosen = useModel(() => app.devices.state.chosen);
  return (
    <table className={styles.table} style={{ minWidth: 280 + devices.length * 200 }}>
      <thead>
        <tr>
          <th scope="col" className={styles.muted}>
            Device
          </th>
          {devices.map((device) => (
            <th key={choiceOf(device)} scope="col">
              <p className={styles.name} title={device.name}>
                {device.name}
              </p>
              <p className={styles.choice}>
                <Badge>
                  {device.type.toUpperCase()} {device.index}
                </Badge>
                {device.host !== undefined && (
                  <span className={styles.host} title={device.host}>
                    on {device.host}
                  </span>
                )}
                {device === chosen ? (
                  <Badge tone="info">In use</Badge>
                ) : (
                  <Button variant="link" onClick={() => app.devices.choose(device)}>
                    Use this device
                  </Button>
                )}
              </p>
            </th>
          ))}
        </tr>
      </thead>
      {groups.map(({ title, rows }) => (
        <tbody key={title}>
          <tr className={styles.group}>
            <th scope="rowgroup" colSpan={devices.length + 1}>
              {title}
            </th>
          </tr>
          {rows.map(({ label, name, values }) => (
            <tr key={label}>
              <th scope="row">
                {label}
                {name && <code className={styles.apiName}>{name}</code>}
              </th>
              {values.map((value, column) => (
                <td key={column}>
                  <Value value={value} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      ))}
    </table>
  );
}

function Value({ value }: { value: string }): ReactNode {
  if (value === 'no') return <span className={styles.muted}>no</span>;
  if (value !== 'yes') return value;
  return (
    <span className={styles.yes}>
      yes <Check aria-hidden />
    </span>
  );
}
