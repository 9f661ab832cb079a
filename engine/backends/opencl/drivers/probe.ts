import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import { installation } from '#system/installation/index.ts';
import type { PlatformSurvey } from '../addon.ts';
import { withOnly, type InstalledDriver } from './installed.ts';
import { DEVICE_PARAMETERS, readDevice } from './parameters.ts';

export interface PlatformReport {
  name: string;
  version: string;
  /** `failure` tells why a device could not run a test command, and is otherwise empty. */
  devices: { info: Omit<DeviceInfo, 'index' | 'api' | 'groupClock'>; failure: string }[];
}

export type DriverReport = InstalledDriver &
  (
    | { outcome: 'listed'; platforms: PlatformReport[] }
    | { outcome: 'failed' | 'crashed' | 'hung'; reason: string }
  );

type Answer = { platforms: PlatformSurvey[] } | { error: string };

const DEFAULT_TIMEOUT_SECONDS = 20;

/**
 * The whole of the probing process. The loader skips a library that it cannot open without a
 * word, so opening it again gives the reason. It is killed, since some drivers hang as they unload.
 */
const PROBE = `
const [, addonPath, library, parameters] = process.argv;
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
const addon = require(addonPath);
addon.opencl.survey(JSON.parse(parameters))
  .then((platforms) => {
    if (library && platforms.length === 0) addon.tryLibrary(library);
    process.send({ platforms });
  })
  .catch((error) => process.send({ error: error.message }));
`;

function readPlatform({ name, version, devices }: PlatformSurvey): PlatformReport {
  return {
    name,
    version,
    devices: devices.map(({ answers, trueTimestamps, failure }) => ({
      info: { ...readDevice(answers), platform: name, trueTimestamps },
      failure,
    })),
  };
}

/** Asks one driver for its devices, in a process of its own, which the driver is free to ruin. */
export function probeDriver(driver: InstalledDriver): Promise<DriverReport> {
  const seconds = Number(process.env.CLSCOPE_DRIVER_TIMEOUT) || DEFAULT_TIMEOUT_SECONDS;
  return withOnly([driver], async (variables): Promise<DriverReport> => {
    const child = spawn(
      process.execPath,
      [
        '-e',
        PROBE,
        '--',
        installation.addon,
        driver.library ?? '',
        JSON.stringify(DEVICE_PARAMETERS),
      ],
      {
        env: { ...process.env, ...variables },
        stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
        serialization: 'advanced',
        timeout: seconds * 1000,
        killSignal: 'SIGKILL',
        windowsHide: true,
      },
    );
    const answers: Answer[] = [];
    child.on('message', (answer: Answer) => {
      answers.push(answer);
      child.kill('SIGKILL');
    });
    await once(child, 'close');
    const answer = answers.at(0);
    if (answer && 'error' in answer) return { ...driver, outcome: 'failed', reason: answer.error };
    if (answer)
      return { ...driver, outcome: 'listed', platforms: answer.platforms.map(readPlatform) };
    if (child.killed) return { ...driver, outcome: 'hung', reason: `no answer in ${seconds} s` };
    return {
      ...driver,
      outcome: 'crashed',
      reason: child.signalCode ?? `exit status ${child.exitCode}`,
    };
  });
}
