import { ClscopeError, inputError, unsupported } from '#core/base/errors.ts';
import { chooseDevice } from '#core/workload/device/choose.ts';
import { builtinLayout } from '#core/workload/program/layout.ts';
import type { TypeLayout } from '#core/workload/program/model.ts';
import type { Backend, Session } from '../session.ts';
import { addon, type Handle } from '../shared/addon.ts';
import { explained } from '../shared/call-failure.ts';
import { Memories } from '../shared/memories.ts';
import { peakKernels } from '../shared/peak-kernels.ts';
import { NativePreparedPlan } from '../shared/prepared-plan.ts';
import { lackOfRoom } from '../shared/room.ts';
import { cudaAddon } from './addon.ts';
import { countLaunch } from './counters/count-launch.ts';
import { callError } from './cuda-errors.ts';
import { findDevices, listDevices, type CudaDevice } from './devices.ts';
import { groupClocks } from './group-clocks.ts';
import { hostCodeOf } from './host-code.ts';
import { blockOf } from '../shared/operations.ts';
import { cudaLaunch } from './launches.ts';
import { PEAK_SOURCES } from './peak-sources.ts';
import { planDriver } from './plan-driver.ts';
import { Programs } from './programs.ts';

/** What is already known, for the parts of a session that OpenCL must wait for. */
const promised = <Value>(work: () => Value): Promise<Value> => Promise.resolve().then(work);

function sessionOn(context: Handle<'context'>, device: CudaDevice, warmUpOutput?: number): Session {
  const devices = [device];
  const programs = new Programs(context, device.architecture);
  const memories = new Memories(context, devices, {
    functions: cudaAddon(),
    createImage: () =>
      Promise.reject(unsupported('clscope makes no CUDA textures.', 'Use a buffer.')),
    callError,
  });
  const resources = { devices, programs, memories };
  const driver = planDriver(context, resources, warmUpOutput);

  function layoutOf(program: string, typeName: string): TypeLayout {
    const layout = builtinLayout(typeName) ?? programs.get(program).layouts.get(typeName);
    if (layout) return layout;
    throw inputError(`No kernel of this program uses a type "${typeName}".`);
  }

  const session: Session = {
    devices,
    build: (program) => programs.build(program),
    binaryOf: (program) => promised(() => programs.get(program).compiled.cubin),
    layoutOf: (program, typeName) => promised(() => layoutOf(program, typeName)),
    macrosOf: () => Promise.reject(unsupported('clang is not given CUDA to read.')),
    lackOfRoom: (wanted, hostBytes) => lackOfRoom(wanted, hostBytes, devices),
    allocate: (memory) => memories.allocate(memory),
    free: (memory) => memories.free(memory),
    prepare: (plan) => new NativePreparedPlan(plan, driver),
    hostCodeOf: (plan, workload) =>
      hostCodeOf(plan, workload, device, (launch) => ({
        kernel: programs.kernel(launch),
        block: blockOf(launch, resources),
      })),
    read: (memory, side) => memories.read(memory, side),
    stillHolds: (memory, side, pieces) => memories.stillHolds(memory, side, pieces),
    groupClocks: (launch) => groupClocks(session, launch, resources),
    localSizeFor: (launch) => blockOf(launch, resources),
    countOnHardware(launch) {
      const { cubin: image, ptx, files } = programs.get(launch.program).compiled;
      const code = { image, ptx, files };
      return countLaunch(device.ordinal, code, cudaLaunch(launch, resources), memories);
    },
    get peakKernels() {
      return peakKernels(session, PEAK_SOURCES);
    },
    close() {
      memories.freeAll();
      programs.releaseAll();
      addon().release(context);
    },
  };
  return session;
}

async function openSession(
  choice: string | undefined,
  deviceCount = 1,
  warmUpOutput?: number,
): Promise<Session> {
  const { devices, problem } = findDevices();
  if (problem)
    throw new ClscopeError({ kind: 'no-driver', message: problem.message, hint: problem.fix });
  const device = devices[chooseDevice(devices, choice).index];
  if (deviceCount > 1)
    throw unsupported(`This needs ${deviceCount} devices, and clscope runs CUDA on one.`);
  try {
    return sessionOn(await cudaAddon().createContext(device.ordinal), device, warmUpOutput);
  } catch (error) {
    throw explained(error, callError, device.name);
  }
}

export const cuda: Backend = {
  listDevices: () => promised(listDevices),
  knownDevices: () => promised(() => findDevices().devices),
  openSession,
};
