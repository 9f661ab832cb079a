import { unsupported } from '#core/base/errors.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import { builtinLayout } from '#core/workload/program/layout.ts';
import type { TypeLayout } from '#core/workload/program/model.ts';
import { addon, type Handle } from '../shared/addon.ts';
import { explained } from '../shared/call-failure.ts';
import { openClAddon } from './addon.ts';
import { askMacros } from './ask-macros.ts';
import { askLayout } from './layouts/ask-layout.ts';
import { findDevices, knownDevices, listDevices, loadPlatform } from './drivers/devices.ts';
import { groupClocks } from './group-clocks/index.ts';
import { hostCodeOf } from './host-code/index.ts';
import { Memories } from '../shared/memories.ts';
import { createImage } from './images.ts';
import { countAsCuda } from './as-cuda.ts';
import { hardwareQueuesOf } from '../shared/nvidia.ts';
import { callError } from './opencl-errors.ts';
import { peakKernels } from '../shared/peak-kernels.ts';
import { peakSources } from './peak-sources.ts';
import { NativePreparedPlan } from '../shared/prepared-plan.ts';
import { blockOf } from '../shared/operations.ts';
import { planDriver } from './plan-driver.ts';
import { Programs, type Program } from './programs.ts';
import { lackOfRoom } from '../shared/room.ts';
import type { Backend, Session } from '../session.ts';

function sessionOn(
  context: Handle<'context'>,
  devices: DeviceInfo[],
  warmUpOutput?: number,
): Session {
  const programs = new Programs(context, devices);
  const memories = new Memories(context, devices, {
    functions: openClAddon(),
    createImage: (spec) => createImage(context, devices, spec),
    callError,
  });
  const resources = { devices, programs, memories };
  const driver = planDriver(context, resources, warmUpOutput);
  const layouts = new WeakMap<Program, Map<string, TypeLayout>>();

  async function layoutOf(
    name: string,
    typeName: string,
    fieldNames: string[] = [],
  ): Promise<TypeLayout> {
    const builtin = builtinLayout(typeName);
    if (builtin) return builtin;
    const program = programs.get(name);
    const known = layouts.get(program) ?? new Map<string, TypeLayout>();
    layouts.set(program, known);
    const earlier = known.get(typeName);
    const earlierFields =
      earlier?.kind === 'struct' ? earlier.fields.map((field) => field.name) : [];
    if (earlier && fieldNames.every((field) => earlierFields.includes(field))) return earlier;
    const layout = await askLayout(session, program, typeName, [
      ...new Set([...earlierFields, ...fieldNames]),
    ]);
    known.set(typeName, layout);
    return layout;
  }

  const session: Session = {
    devices,
    layoutOf,
    build: (program) => programs.build(program),
    binaryOf: (program) => programs.binaryOf(program),
    macrosOf: (program, names) => askMacros(session, programs.get(program).spec, names),
    lackOfRoom: (wanted, hostBytes) => lackOfRoom(wanted, hostBytes, devices),
    allocate: (memory) => memories.allocate(memory),
    free: (memory) => memories.free(memory),
    prepare: (plan) => new NativePreparedPlan(plan, driver),
    hostCodeOf(plan, workload) {
      const built = workload.programs.map(({ name }) => programs.get(name).info);
      return hostCodeOf(plan, workload, built, hardwareQueuesOf(devices[0]));
    },
    read: (memory, side) => memories.read(memory, side),
    stillHolds: (memory, side, pieces) => memories.stillHolds(memory, side, pieces),
    groupClocks: (launch, device) =>
      groupClocks({
        session,
        device: devices[device],
        launch,
        program: programs.get(launch.program),
      }),
    localSizeFor: (launch) => blockOf(launch, resources),
    countOnHardware: (launch) => countAsCuda(launch, resources),
    get peakKernels() {
      return peakKernels(session, peakSources(devices[0]));
    },
    close() {
      memories.freeAll();
      programs.releaseAll();
      addon().release(context);
    },
  };
  return session;
}

function partsOf(device: DeviceInfo, count: number): DeviceInfo[] {
  return Array.from({ length: count }, (_, part) => ({
    ...device,
    name: `${device.name} (part ${part + 1} of ${count})`,
    computeUnits: Math.floor(device.computeUnits / count),
  }));
}

/** Where the chosen device's platform has too few devices, that one is split. */
export async function openSession(
  choice: string | undefined,
  deviceCount = 1,
  warmUpOutput?: number,
): Promise<Session> {
  const located = (await findDevices(choice)).slice(0, deviceCount);
  try {
    const { index, devices } = await loadPlatform(located);
    const [first] = devices;
    const parts = devices.length < deviceCount ? deviceCount : 1;
    if (parts > Math.max(1, first.maxSubDevices)) {
      throw unsupported(
        `This needs ${deviceCount} devices of one platform, and ${first.platform} has ${devices.length}.`,
        'Choose a CPU device with that many cores, which clscope splits. PoCL also offers two devices with POCL_DEVICES="pthread pthread".',
      );
    }
    const indices = located.map((device) => device.indexInPlatform);
    const context = await openClAddon().createContext(index, indices, parts);
    return sessionOn(context, parts > 1 ? partsOf(first, parts) : devices, warmUpOutput);
  } catch (error) {
    throw explained(error, callError, located[0].info.name);
  }
}

export const openCl: Backend = { listDevices, knownDevices, openSession };
