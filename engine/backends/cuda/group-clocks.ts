import { unsupported } from '#core/base/errors.ts';
import type { KernelOperation } from '#core/workload/plan/model.ts';
import type { ArgumentInfo } from '#core/workload/program/model.ts';
import type { GroupClock, Session, TimedCopy } from '../session.ts';
import {
  allocateRecords,
  decodeRun,
  readRecords,
  RECORDS,
  recordsAnd,
  spinning,
  TIMED_COPY,
} from '../shared/group-records.ts';
import type { CudaKernel } from './compiler/kernels.ts';
import { entriesOf } from './compiler/ptx.ts';
import { PTX_TIMER } from './devices.ts';
import { blockOf } from '../shared/operations.ts';
import type { CudaResources } from './launches.ts';
import { ptxImage } from './programs.ts';
import { SPIN, timedPtx } from './timed-ptx.ts';

const EXTRA_ARGUMENTS: ArgumentInfo[] = [
  {
    name: 'clscope_out',
    kind: 'buffer',
    typeName: 'ulong',
    addressSpace: 'global',
    access: 'read-write',
  },
  {
    name: 'clscope_room',
    kind: 'value',
    typeName: 'uint',
    addressSpace: 'private',
    access: 'read',
  },
];
const EXTRA_BYTES = [8, 4];

function withExtraArguments({ info, parameters, slots, ...kernel }: CudaKernel): CudaKernel {
  const extra = EXTRA_BYTES.map((bytes, at) => ({
    parameter: parameters.length + at,
    offset: 0,
    bytes,
  }));
  return {
    ...kernel,
    info: { ...info, args: [...info.args, ...EXTRA_ARGUMENTS] },
    parameters: [...parameters, ...EXTRA_BYTES],
    slots: [...slots, ...extra],
  };
}

export async function* groupClocks(
  session: Session,
  launch: KernelOperation,
  resources: CudaResources,
): AsyncGenerator<GroupClock> {
  const { programs } = resources;
  const [program, plain] = [programs.get(launch.program), programs.kernel(launch)];
  const { ptx } = program.compiled;
  if (program.kernels.some(({ launchesKernels }) => launchesKernels))
    throw unsupported('No timed copy is made of a program whose kernels launch kernels.');
  const [entry] = entriesOf(ptx).filter(({ symbol }) => symbol === plain.symbol);
  const spinInfo = {
    ...plain.info,
    name: SPIN,
    args: [],
    limits: { ...plain.info.limits, requiredWorkGroupSize: null },
  };
  const spin = { ...plain, symbol: SPIN, info: spinInfo, parameters: [], slots: [] };
  const kernels = [plain, spin].map(withExtraArguments);
  const info = { ...program.info, name: TIMED_COPY, kernels: kernels.map((each) => each.info) };
  await programs.load({ ...program, kernels, info }, ptxImage(timedPtx(ptx, entry)));

  const copy: TimedCopy = {
    method: 'in-body',
    async launchFor(groups) {
      await allocateRecords(session, groups);
      return { ...launch, program: TIMED_COPY, args: [...launch.args, ...recordsAnd(groups)] };
    },
    localSize: () => blockOf(launch, resources),
    readRun: (groups) => decodeRun(readRecords(session), groups),
  };
  try {
    await allocateRecords(session, 0);
    yield {
      ...{ name: PTX_TIMER, deviceWide: true, hasUnits: true },
      ...spinning(session, launch, SPIN),
      timedCopies: () => [copy],
    };
  } finally {
    session.free(RECORDS);
  }
}
