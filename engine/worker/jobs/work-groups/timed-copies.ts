import { dirname, resolve } from 'node:path';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import type { KernelInfo, ProgramSpec, SourceFile } from '#core/workload/program/model.ts';
import { isPoclCpu, optionsWithClock } from '#core/studies/work-groups/clocks.ts';
import { findKernel } from '#core/workload/program/find-kernel.ts';
import {
  preludeFor,
  ROOM_PARAMETER,
  timedInBody,
  wrapperFor,
  WRAPPER_KERNEL,
  type Method,
  type Probe,
} from '#core/studies/work-groups/instrument.ts';
import { readTextFile } from '#system/files.ts';
import type { Session } from '../../../backends/session.ts';
import { tryToBuild } from './probe.ts';

export interface TimedCopy {
  method: Method;
  program: string;
  kernel: string;
}

const PROGRAM = 'clscope timed copy';
const LOCAL_VARIABLE = /\b(__)?local\s[\w\s]+[[;,]/;
const INCLUDE = /^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)".*$/gm;

/** A kernel that lives in a header beside the source is brought into the text, to be edited there. */
async function withKernelInlined({ path, text }: SourceFile, kernel: string): Promise<SourceFile> {
  for (const [directive, name] of text.matchAll(INCLUDE)) {
    const header = await readTextFile(resolve(dirname(path), name)).catch(() => '');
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

/** The timed copies that build, best first. Each replaces the one before it. */
export async function* timedCopies(
  session: Session,
  device: number,
  { files, options }: { files: SourceFile[]; options: string },
  kernel: string,
  probe: Probe,
): AsyncGenerator<TimedCopy> {
  const [{ path }] = files;
  const programOf = (sources: SourceFile[]): ProgramSpec => ({
    name: PROGRAM,
    code: { kind: 'source', files: sources },
    options: optionsWithClock(options, probe.clock),
  });
  const withPrelude = (method: Method, sources: SourceFile[]) =>
    programOf([{ path, text: preludeFor(probe, method) }, ...sources]);

  const edited = (await Promise.all(files.map((file) => withKernelInlined(file, kernel)))).map(
    (file) => ({ path: file.path, ...timedInBody(file.text, kernel) }),
  );
  if (edited.some(({ hasBody }) => hasBody)) {
    const built = await tryToBuild(session, withPrelude('in-body', edited));
    // The body that was found may lie in an arm of an `#if` that the compiler skips.
    const last = built?.kernels.find(({ name }) => name === kernel)?.args.at(-1);
    if (last?.name === ROOM_PARAMETER) yield { method: 'in-body', program: PROGRAM, kernel };
  }

  const plain = (await tryToBuild(session, programOf(files)))?.kernels.find(
    ({ name }) => name === kernel,
  );
  if (!plain) return;
  const method = wrapperMethodFor(session.devices[device], plain, files);
  if (
    await tryToBuild(session, withPrelude(method, [...files, { path, text: wrapperFor(plain) }]))
  ) {
    yield { method, program: PROGRAM, kernel: WRAPPER_KERNEL };
  }
}
