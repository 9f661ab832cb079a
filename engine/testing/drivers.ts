import { beforeAll, describe, onTestFinished, test, type TestFunction } from 'vitest';
import type { Api, DeviceInfo } from '#core/workload/device/model.ts';
import { loadDrivers, locateDevices } from '../backends/opencl/drivers/devices.ts';
import { freshReports, rememberedReports } from '../backends/opencl/drivers/reports.ts';
import { openSession } from '../backends/index.ts';
import { cuda } from '../backends/cuda/open-session.ts';
import type { Session } from '../backends/session.ts';

export interface Defect {
  driver: RegExp;
  reason: string;
  /** It comes and goes, so the test can be expected neither to pass nor to fail. */
  isErratic?: boolean;
}

export interface TestDriver {
  device: DeviceInfo;
  /** What `--device` and a job's `device` take to choose it. */
  choice: string;
  /** A session in the test's own process, which is closed when the test ends. */
  open(deviceCount?: number): Promise<Session>;
  /** `test`, but expected to fail on a driver whose platform and version match a known defect. */
  testDespite(defects: Defect[], title: string, body: TestFunction): void;
}

process.env.RUSTICL_ENABLE ??= 'llvmpipe';

const located = locateDevices(rememberedReports() ?? (await freshReports()));
const firstOfEachPlatform = located.filter(({ indexInPlatform }) => indexInPlatform === 0);
if (firstOfEachPlatform.length === 0) throw new Error('No OpenCL device: run "clscope doctor".');

const devices = [
  ...firstOfEachPlatform.map(({ info }) => info),
  ...(await cuda.knownDevices())
    .slice(0, 1)
    .map((device) => ({ ...device, index: located.length })),
];

export const BOTH_APIS: Api[] = ['opencl', 'cuda'];

/** Declares the same tests once for each driver that is present. */
export function describeEachDriver(
  title: string,
  declare: (driver: TestDriver) => void,
  apis: Api[] = ['opencl'],
): void {
  for (const device of devices.filter(({ api }) => apis.includes(api))) {
    describe(`${title} on ${device.platform} ${device.driver}`, () => {
      beforeAll(() =>
        loadDrivers(firstOfEachPlatform.map(({ driver }) => driver)).then(() => undefined),
      );
      const choice = String(device.index);
      declare({
        device,
        choice,
        testDespite(defects, name, body) {
          const defect = defects.find(({ driver }) =>
            driver.test(`${device.platform} ${device.driver}`),
          );
          if (defect?.isErratic) test(name, ({ skip }) => skip(true, defect.reason));
          else if (defect) test.fails(`${name} (fails: ${defect.reason})`, body);
          else test(name, body);
        },
        async open(deviceCount) {
          const session = await openSession(choice, { api: device.api, deviceCount });
          onTestFinished(() => session.close());
          return session;
        },
      });
    });
  }
}
