/** Both APIs as one list of devices. CUDA's come last, so that no index of OpenCL's moves. */
import { toFailure } from '#core/base/errors.ts';
import { chooseDevice } from '#core/workload/device/choose.ts';
import type { Api, DeviceInfo, DeviceListing } from '#core/workload/device/model.ts';
import { cuda } from './cuda/open-session.ts';
import { openCl } from './opencl/open-session.ts';
import type { Session } from './session.ts';

export { buildWithoutDevice } from './cuda/programs.ts';

const joined = (first: DeviceInfo[], second: DeviceInfo[]): DeviceInfo[] =>
  [...first, ...second].map((device, index) => ({ ...device, index }));

export async function listDevices(): Promise<DeviceListing> {
  const [ofOpenCl, ofCuda] = await Promise.all([openCl.listDevices(), cuda.listDevices()]);
  return { ...ofOpenCl, devices: joined(ofOpenCl.devices, ofCuda.devices), cuda: ofCuda.problems };
}

export interface SessionWishes {
  /** That of the programs, if there are any. */
  api?: Api;
  deviceCount?: number;
  warmUpOutput?: number;
}

/** CUDA's driver takes a fifth of a second to start, so it is asked only where OpenCL will not do. */
export async function openSession(
  choice: string | undefined,
  { api, deviceCount, warmUpOutput }: SessionWishes = {},
): Promise<Session> {
  if (api !== 'cuda') {
    try {
      return await openCl.openSession(choice, deviceCount, warmUpOutput);
    } catch (error) {
      const isMissing = ['input', 'no-driver'].includes(toFailure(error).kind);
      const hasNoAlternative = api === 'opencl' && choice === undefined;
      if (!isMissing || hasNoAlternative || (await cuda.knownDevices()).length === 0) throw error;
    }
  }
  const ofCuda = await cuda.knownDevices();
  // It tells why there is none.
  if (ofCuda.length === 0) return cuda.openSession(choice);
  const ofOpenCl = await openCl.knownDevices();
  const { index } = chooseDevice(joined(ofOpenCl, ofCuda), choice, api);
  if (index < ofOpenCl.length) return openCl.openSession(String(index), deviceCount, warmUpOutput);
  const session = await cuda.openSession(
    String(index - ofOpenCl.length),
    deviceCount,
    warmUpOutput,
  );
  session.devices[0].index = index;
  return session;
}
