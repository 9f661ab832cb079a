/** NVIDIA's profiler does not see OpenCL. But the driver's PTX runs under CUDA, with few changes. */
import { unsupported } from '#core/base/errors.ts';
import { inThree } from '#core/workload/plan/images.ts';
import type { KernelOperation } from '#core/workload/plan/model.ts';
import { encodeValue } from '#core/workload/program/values.ts';
import { gatherSources } from '#system/sources.ts';
import type { CudaLaunch, Parameter } from '../cuda/addon.ts';
import { entriesOf, userFilesOf, type Entry } from '../cuda/compiler/ptx.ts';
import { countLaunch } from '../cuda/counters/count-launch.ts';
import { findDevices } from '../cuda/devices.ts';
import { gridOf } from '../cuda/launches.ts';
import { ptxImage } from '../cuda/programs.ts';
import type { CountedRun } from '../session.ts';
import { isNvidiaOpenCl } from '../shared/nvidia.ts';
import { blockOf, kernelOf, type Resources } from '../shared/operations.ts';
import { knownDevices } from './drivers/devices.ts';
import type { Programs } from './programs.ts';

/** No workload can give a name with a space. */
const WITH_LINES = 'clscope lines';
const SHARED = 'clscope_shared';
const SHARED_ALIGNMENT = 128;

/** Each `local` argument becomes a part of one dynamic array. Gives the array's size too. */
function withLocalArguments(
  entry: Entry,
  { args }: KernelOperation,
): { body: string; bytes: number } {
  let { body } = entry;
  let bytes = 0;
  args.forEach((value, index) => {
    if (value.kind !== 'local') return;
    const load = new RegExp(
      String.raw`ld\.param\.[ub](\d+)\s+(%\w+), \[\w+_param_${index}\];`,
      'g',
    );
    body = body.replace(load, `mov.u$1 $2, ${SHARED}; add.u$1 $2, $2, ${bytes};`);
    bytes += Math.ceil(value.bytes / SHARED_ALIGNMENT) * SHARED_ALIGNMENT;
  });
  return { body, bytes };
}

/** The driver passes the groups' offset, the global offset and the number of groups in registers of its own. */
export function ptxForCuda(
  ptx: string,
  entry: Entry,
  launch: KernelOperation,
): { ptx: string; sharedBytes: number } {
  const { body, bytes } = withLocalArguments(entry, launch);
  const { global, offset = [] } = launch.range;
  const registers = [
    0,
    0,
    0,
    ...inThree(offset, 0),
    '%nctaid.x',
    '%nctaid.y',
    '%nctaid.z',
    global.length,
  ];
  const head = entry.head.replace(/\.ptr\s+\.shared\s+\.align \d+/g, '');
  const edited =
    `${ptx.slice(0, entry.headAt)}${head}{${body}${ptx.slice(entry.bodyAt + entry.body.length)}`
      .replace(/%envreg(\d+)/g, (_, number: string) => String(registers[Number(number)] ?? 0))
      .replace(/,\s*texmode_independent/, '')
      .replace(
        /^\.address_size.*/m,
        `$&\n.extern .shared .align ${SHARED_ALIGNMENT} .b8 ${SHARED}[];`,
      );
  return { ptx: edited, sharedBytes: bytes };
}

function parametersOf(
  launch: KernelOperation,
  entry: Entry,
  { programs }: Resources,
): Parameter<string>[] {
  return kernelOf(launch, programs).args.map(({ name, kind, addressSpace, access }, index) => {
    if (addressSpace === 'constant' || !['value', 'buffer', 'local'].includes(kind)) {
      const what = addressSpace === 'constant' ? 'in constant memory' : `of kind ${kind}`;
      throw unsupported(
        `Its argument ${name} is ${what}, which a launch under CUDA cannot be given.`,
      );
    }
    const value = launch.args[index];
    const bytes = new Uint8Array(entry.parameters[index]);
    if (value.kind === 'value')
      bytes.set(encodeValue(value.layout, value.value).subarray(0, bytes.length));
    const pointers =
      value.kind === 'memory' ? [{ at: 0, memory: value.memory, changed: access !== 'read' }] : [];
    return { bytes, pointers };
  });
}

export async function countAsCuda(
  launch: KernelOperation,
  resources: Resources<Programs>,
): Promise<CountedRun> {
  const {
    devices: [device],
    programs,
    memories,
  } = resources;
  if (!isNvidiaOpenCl(device))
    throw unsupported(`Counters are read on NVIDIA’s GPUs alone, and this is ${device.name}.`);
  const { devices, problem } = findDevices();
  if (problem) throw unsupported(problem.message, problem.fix);
  const place = (await knownDevices())
    .filter(isNvidiaOpenCl)
    .findIndex(({ index }) => index === device.index);

  const { spec } = programs.get(launch.program);
  if (spec.code.kind !== 'source') throw unsupported('Counters need the kernel’s source.');
  const { binary } = await programs.build({
    ...spec,
    name: WITH_LINES,
    options: `${spec.options} -nv-line-info`,
  });
  const original = binary.text ?? '';
  const entry = entriesOf(original).find(({ symbol }) => symbol === launch.kernel);
  if (!entry) throw unsupported('The driver gave no PTX for this kernel.');
  const { ptx, sharedBytes } = ptxForCuda(original, entry, launch);
  const block = blockOf(launch, resources);
  const asCuda: CudaLaunch<string> = {
    ...{ symbol: entry.symbol, sharedBytes, launchesKernels: false },
    ...{ grid: inThree(gridOf(launch, block), 1), block: inThree(block, 1) },
    parameters: parametersOf(launch, entry, resources),
  };
  const { files, headers } = gatherSources(spec.code.files, spec.options, spec.edits);
  const own = userFilesOf(ptx, [...files, ...headers], programs.get(WITH_LINES).restorePaths);
  return countLaunch(
    devices[Math.max(0, place)].ordinal,
    { image: ptxImage(ptx), ptx, files: own },
    asCuda,
    memories,
  );
}
