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
const WAY_IN = /^(libclscope-|libOpenCL\.so|libcuda\.so|libcupti\.so)/;
const C_LIBRARY = /^(libc|libpthread|ld-linux[\w-]*|ld)[.-](so|\d)/;
const WRAPPING_FILES = [
  /\/CL\/(opencl|cl2?)\.hpp$|\/boost\/compute\/|\/include\/c\+\+\/|\/(pyopencl|pytools)\/|^<(pyopencl|generated)/,
  /\/include\/(cuda_runtime\.h|crt\/|thrust\/|cub\/|cccl\/)|\/libcu(dart|blas|dnn|fft|rand|sparse|solver)/,
  /-packages\/(torch|cupy|triton|numba)\/.*\.py$/,
];
const WRAPPING_FUNCTION = /^((cl|boost::compute|cudart)::|_+cuda[A-Z]\w+$)/;
/** CUDA's runtime comes without lines, which tells it from a program's own `cudaStep`. */
const RUNTIME_FUNCTION = /^cuda[A-Z]\w+$/;
/** The inner functions of CUDA's runtime have hashes for names. */
const HASHED_FUNCTION = /^libcudart_static_/;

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

function isLaunchStub({ file = '', function: name = '' }: StackFrame): boolean {
  return file.endsWith('.cudafe1.stub.c') || name.includes('_device_stub_');
}

function wraps(frame: StackFrame): boolean {
  const { file, module, function: name = '' } = frame;
  const isInWrapper = WRAPPING_FILES.some((pattern) => pattern.test(file ?? module ?? ''));
  const isRuntime = !file && RUNTIME_FUNCTION.test(name);
  return isInWrapper || isRuntime || WRAPPING_FUNCTION.test(name) || isLaunchStub(frame);
}

/** nvcc makes a host function with the kernel's name and line, which a tail call may have removed. */
function placeOfKernelShim(frames: StackFrame[]): number {
  const at = frames.findIndex(isLaunchStub);
  if (at < 1) return -1;
  const name = /(\w+)(<|$)/.exec(frames[at - 1].function ?? '')?.[1];
  return frames[at].inlined || (name && frames[at].function?.includes(name)) ? at - 1 : -1;
}

/** A line of the program says more than an address in a library that it called, such as CLBlast. */
function withWrappersMarked(all: StackFrame[]): StackFrame[] {
  const hashed = all.findIndex((frame) => HASHED_FUNCTION.test(frame.function ?? ''));
  const frames = hashed < 0 ? all : all.slice(0, hashed);
  const shim = placeOfKernelShim(frames);
  const isWrapper = frames.map((frame, at) => at === shim || wraps(frame));
  const site = frames.findLastIndex(({ line }, at) => line !== undefined && !isWrapper[at]);
  return frames.map((frame, at) =>
    isWrapper[at] || (site >= 0 && at > site) ? { ...frame, wrapper: true } : frame,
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
