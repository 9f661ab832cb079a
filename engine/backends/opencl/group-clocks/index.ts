import { dirname, resolve } from 'node:path';
import { ClscopeError, unsupported } from '#core/base/errors.ts';
import { ORDER_ONLY, type Method } from '#core/studies/work-groups/clocks.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import type { KernelOperation } from '#core/workload/plan/model.ts';
import { findKernel } from '#core/workload/program/find-kernel.ts';
import type {
  KernelInfo,
  ProgramInfo,
  ProgramSpec,
  SourceFile,
} from '#core/workload/program/model.ts';
import { readTextFile } from '#system/files.ts';
import type { GroupClock, Session, TimedCopy } from '../../session.ts';
import type { Program } from '../programs.ts';
import { clocksFor, isPoclCpu, optionsWithClock, unitReaderFor } from './clocks.ts';
import {
  CALIBRATION_KERNEL,
  calibrationSource,
  preludeFor,
  ROOM_PARAMETER,
  timedInBody,
  wrapperFor,
  WRAPPER_KERNEL,
  type Fence,
  type Probe,
} from './instrument.ts';
import {
  allocateRecords,
  decodeLocalSize,
  decodeRun,
  readRecords,
  RECORDS,
  recordsAnd,
  spinning,
  TIMED_COPY,
} from '../../shared/group-records.ts';

interface Subject {
  session: Session;
  device: DeviceInfo;
  launch: KernelOperation;
  program: Program;
}

const LOCAL_VARIABLE = /\b(__)?local\s[\w\s]+[[;,]/;
const INCLUDE = /^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)".*$/gm;

/** A kernel that lives in a header beside the source is brought into the text, to be edited there. */
async function withKernelInlined(
  { path, text }: SourceFile,
  kernel: string,
  { edits }: ProgramSpec,
): Promise<SourceFile> {
  for (const [directive, name] of text.matchAll(INCLUDE)) {
    const file = resolve(dirname(path), name);
    const header = edits?.[file] ?? (await readTextFile(file).catch(() => ''));
    if (findKernel(header, kernel).bodies.length > 0)
      return { path, text: text.replace(directive, () => header) };
  }
  return { path, text };
}

/**
 * PoCL gives the `local` variables of a kernel that is called from another a single copy, which
 * groups on different threads then corrupt. A lock lets them take turns. Versions 5 and 6 report no
 * local memory for such variables, so the text is searched too.
 */
function wrapperMethodFor(device: DeviceInfo, { limits }: KernelInfo, files: SourceFile[]): Method {
  const hasLocals =
    limits.localMemoryBytes > 0 || files.some(({ text }) => LOCAL_VARIABLE.test(text));
  return isPoclCpu(device) && hasLocals ? 'serial-wrapper' : 'wrapper';
}

/** Null where the compiler refuses the program. */
async function tryToBuild(
  session: Session,
  files: SourceFile[],
  options: string,
  edits?: ProgramSpec['edits'],
): Promise<ProgramInfo | null> {
  try {
    return await session.build({
      name: TIMED_COPY,
      code: { kind: 'source', files },
      options,
      edits,
    });
  } catch (error) {
    if (error instanceof ClscopeError && error.failure.kind === 'build') return null;
    throw error;
  }
}

async function* timedCopies(
  { session, device, launch, program }: Subject,
  files: SourceFile[],
  probe: Probe,
): AsyncGenerator<TimedCopy> {
  const [{ path }] = files;
  const options = optionsWithClock(program.spec.options, probe.clock);
  const build = (method: Method, fence: Fence, sources: SourceFile[]) =>
    tryToBuild(
      session,
      [{ path, text: preludeFor(probe, method, fence) }, ...sources],
      options,
      program.spec.edits,
    );
  // A barrier changes how a CPU's compiler treats the whole kernel. PoCL then runs each loop across
  // work-items and vectorises it, which can make the copy 50 times as fast as the kernel.
  const fences: Fence[] =
    device.type === 'cpu' && probe.clock ? ['barriers', 'in-turn'] : ['barriers'];
  const kernelIn = (info: ProgramInfo | null) =>
    info?.kernels.find(({ name }) => name === launch.kernel);
  const copyOf = (method: Method, kernel: string): TimedCopy => ({
    method,
    async launchFor(groups) {
      await allocateRecords(session, groups);
      return {
        ...launch,
        program: TIMED_COPY,
        kernel,
        args: [...launch.args, ...recordsAnd(groups)],
      };
    },
    localSize: () =>
      launch.range.local ?? decodeLocalSize(readRecords(session), launch.range.global.length),
    readRun: (groups) => decodeRun(readRecords(session), groups, probe.clock?.deviceWide ?? true),
  });

  const edited = (
    await Promise.all(files.map((file) => withKernelInlined(file, launch.kernel, program.spec)))
  ).map((file) => ({ path: file.path, ...timedInBody(file.text, launch.kernel) }));
  if (edited.some(({ hasBody }) => hasBody)) {
    // The body that was found may lie in an arm of an `#if` that the compiler skips.
    for (const fence of fences) {
      const last = kernelIn(await build('in-body', fence, edited))?.args.at(-1);
      if (last?.name === ROOM_PARAMETER) yield copyOf('in-body', launch.kernel);
    }
  }

  const plain = kernelIn(program.info);
  if (!plain) return;
  const method = wrapperMethodFor(device, plain, files);
  for (const fence of fences) {
    if (await build(method, fence, [...files, { path, text: wrapperFor(plain) }]))
      yield copyOf(method, WRAPPER_KERNEL);
  }
}

export async function* groupClocks(subject: Subject): AsyncGenerator<GroupClock> {
  const { session, device, launch } = subject;
  const { code } = subject.program.spec;
  if (code.kind !== 'source')
    throw unsupported('A timed copy is made from source, and this program is a binary or SPIR-V.');

  async function firstThatBuilds(probes: Probe[], path: string): Promise<Probe | undefined> {
    for (const probe of probes) {
      const files = [{ path, text: calibrationSource(probe) }];
      if (await tryToBuild(session, files, optionsWithClock('', probe.clock))) return probe;
    }
    return undefined;
  }

  const outOfLine = isPoclCpu(device);
  const readers = [...new Set([unitReaderFor(device, process.arch), null])];
  try {
    for (const clock of [...clocksFor(device, process.arch), null]) {
      const probe = clock
        ? await firstThatBuilds(
            readers.map((unit) => ({ clock, unit, outOfLine })),
            code.files[0].path,
          )
        : { clock, unit: null, outOfLine };
      if (!probe) continue;
      await allocateRecords(session, 0);
      yield {
        name: clock?.name ?? ORDER_ONLY,
        deviceWide: clock?.deviceWide ?? true,
        hasUnits: probe.unit !== null,
        ...spinning(session, launch, CALIBRATION_KERNEL),
        timedCopies: () => timedCopies(subject, code.files, probe),
      };
    }
  } finally {
    session.free(RECORDS);
  }
}
