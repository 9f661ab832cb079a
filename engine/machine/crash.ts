import type { Failure } from '#core/base/errors.ts';
import { BUILDING } from '#core/protocol/worker.ts';

const MEMORY_HINT =
  'On a CPU device this is most often a kernel that reads or writes outside a buffer: check the buffer sizes against the NDRange.';

const CAUSES: Partial<Record<NodeJS.Signals, [cause: string, hint: string]>> = {
  SIGSEGV: ['The kernel or the driver touched memory that is not its own', MEMORY_HINT],
  SIGBUS: ['The kernel or the driver touched memory that is missing or misaligned', MEMORY_HINT],
  SIGFPE: [
    'The kernel or the driver divided an integer by zero',
    'Check the scalar arguments that the kernel divides by.',
  ],
  SIGILL: [
    'The kernel reached an instruction that cannot run',
    'Compilers put one where they prove undefined behaviour, such as a missing return.',
  ],
  SIGABRT: [
    'The driver or its compiler gave up',
    'Its last words are in the output. A write outside a buffer can cause this too.',
  ],
  SIGKILL: [
    'The engine was killed from outside',
    'The system does that when memory runs out: try smaller buffers.',
  ],
};

const COMPILER_FAULT = [
  'The driver’s compiler broke down on this source',
  'That is a fault of the driver. Try other build options, such as -cl-opt-disable, or another device.',
];

interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

/** Why an engine ended without an answer. `doing` is the label of its last progress report. */
export function explainCrash(
  { code, signal }: Exit,
  doing: string | null,
  errorOutput: string,
): Failure {
  const inCompiler = doing === BUILDING && signal !== 'SIGKILL';
  const [cause, hint] = inCompiler
    ? COMPILER_FAULT
    : ((signal && CAUSES[signal]) ?? ['The engine ended unexpectedly', undefined]);
  return {
    kind: 'crash',
    message: `${cause}, and the run crashed (${signal ?? `exit status ${code}`}${doing ? `; last step: ${doing}` : ''}).`,
    hint,
    detail: errorOutput.trim() || undefined,
  };
}
