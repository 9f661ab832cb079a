import type { NamedDevice } from '#core/protocol/app/run-summary.ts';

/** Two cards of one model have one name, and may sit in slots of different speeds. */
export function named(device: NamedDevice, all: readonly NamedDevice[]): NamedDevice {
  const { name, platform, driver, host } = device;
  const twins = all.filter(
    (other) => other.name === name && other.platform === platform && other.host === host,
  );
  return {
    name,
    platform,
    driver,
    host,
    twin: twins.length > 1 ? twins.indexOf(device) : undefined,
  };
}

/** Under any version of its driver. One that is known only by a name that twins share is neither. */
export function isSameDevice(
  one: NamedDevice | undefined,
  other: NamedDevice | undefined,
): boolean {
  if (!one || !other) return false;
  const onePlatform = !one.platform || !other.platform || one.platform === other.platform;
  return (
    one.name === other.name && one.twin === other.twin && one.host === other.host && onePlatform
  );
}

export function labelOf({ name, twin, host }: NamedDevice): string {
  const label = twin === undefined ? name : `${name} (${twin + 1})`;
  return host === undefined ? label : `${label} on ${host}`;
}
