/** From the addresses that the recorder wrote, and what the tools made of them, to a trace's stacks. */
import { fileName } from '../../base/paths.ts';
import type { StackFrame } from '../../trace/host-model.ts';
import { StackBuilder } from '../../trace/stacks.ts';
import type { ResolvedStacks } from '../events.ts';

export interface Address {
  /** Empty for code that was made at run time. */
  module: string;
  offset: number;
}

/** Both innermost first. Python's frames called the native ones. */
export interface RawStack {
  native: Address[];
  python: { function: string; file: string; line: number }[];
}

/** clscope, and the loader with any layer or stand-in between the program and the recorder. */
const WAY_IN = /^(libclscope-|libOpenCL\.so)/;
const C_LIBRARY = /^(libc|libpthread|ld-linux[\w-]*|ld)[.-](so|\d)/;
const WRAPPING_FILE =
  /\/CL\/(opencl|cl2?)\.hpp$|\/boost\/compute\/|\/include\/c\+\+\/|\/(pyopencl|pytools)\/|^<(pyopencl|generated)/;
const WRAPPING_FUNCTION = /^(cl|boost::compute)::/;

const isIn = (pattern: RegExp, address: Address | undefined): boolean =>
  address !== undefined && pattern.test(fileName(address.module));

/** The program's own part of a stack, outermost first: from `main` or a thread's start to the call. */
export function ownAddresses({ native }: RawStack): Address[] {
  let inner = 0;
  while (isIn(WAY_IN, native[inner])) inner++;
  let outer = native.length;
  // The executable's entry point calls the C library, which calls main.
  if (isIn(C_LIBRARY, native[outer - 2])) outer--;
  while (isIn(C_LIBRARY, native[outer - 1])) outer--;
  return native.slice(inner, outer).reverse();
}

function wraps({ file, module, function: name }: StackFrame): boolean {
  return WRAPPING_FILE.test(file ?? module ?? '') || WRAPPING_FUNCTION.test(name ?? '');
}

/** A line of the program says more than an address in a library that it called, such as CLBlast. */
function withWrappersMarked(frames: StackFrame[]): StackFrame[] {
  const site = frames.findLastIndex((frame) => frame.line !== undefined && !wraps(frame));
  return frames.map((frame, at) =>
    wraps(frame) || (site >= 0 && at > site) ? { ...frame, wrapper: true } : frame,
  );
}

/** `framesOf` gives a stack's frames, outermost first. */
export function resolveStacks(
  raw: RawStack[],
  framesOf: (stack: RawStack) => StackFrame[],
): ResolvedStacks {
  const builder = new StackBuilder();
  const indices = new Uint32Array(raw.length + 1);
  raw.forEach((stack, at) => (indices[at + 1] = builder.add(withWrappersMarked(framesOf(stack)))));
  return { ...builder.tables(), indices };
}
