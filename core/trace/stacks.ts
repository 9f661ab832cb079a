import { fileName } from '../base/paths.ts';
import { itself, Numbering } from './dictionary.ts';
import { NO_STACK, type StackFrame } from './host-model.ts';
import { TRACE_LIMITS } from './limits.ts';
import type { Trace } from './model.ts';

export type Stacks = Pick<Trace, 'frames' | 'stacks'>;

export function noStacks(): Stacks {
  return { frames: [], stacks: { frame: new Uint32Array(1), prefix: new Uint32Array(1) } };
}

/** Holds each frame and each stack once. */
export class StackBuilder {
  private readonly frames = new Numbering<string, StackFrame>(TRACE_LIMITS.frames, 'stack frames');
  /** Each is `prefix * TRACE_LIMITS.frames + frame`. */
  private readonly stacks = new Numbering<number, number>(TRACE_LIMITS.stacks, 'call stacks');

  /** The stack that has `frames`, outermost first, on top of `prefix`. */
  add(frames: readonly StackFrame[], prefix = NO_STACK): number {
    return frames.reduce((stack, frame) => {
      const key = JSON.stringify(frame, Object.keys(frame).sort());
      const index = this.frames.of(key, () => frame);
      return 1 + this.stacks.of(stack * TRACE_LIMITS.frames + index, itself);
    }, prefix);
  }

  /** Takes in another trace's stacks, and gives the index here of each. */
  addAll({ frames, stacks }: Stacks): Uint32Array {
    const indices = new Uint32Array(stacks.frame.length);
    for (let stack = 1; stack < indices.length; stack++)
      indices[stack] = this.add([frames[stacks.frame[stack]]], indices[stacks.prefix[stack]]);
    return indices;
  }

  tables(): Stacks {
    const keys = [0, ...this.stacks.entries];
    return {
      frames: [...this.frames.entries],
      stacks: {
        frame: Uint32Array.from(keys, (key) => key % TRACE_LIMITS.frames),
        prefix: Uint32Array.from(keys, (key) => Math.floor(key / TRACE_LIMITS.frames)),
      },
    };
  }
}

/** Innermost first. */
export function framesOf({ frames, stacks }: Stacks, stack: number): StackFrame[] {
  const list: StackFrame[] = [];
  for (let at = stack; at !== NO_STACK; at = stacks.prefix[at]) list.push(frames[stacks.frame[at]]);
  return list;
}

/** The stack without the wrappers on top of it: its innermost frame is the call site. */
export function withoutWrappers({ frames, stacks }: Stacks, stack: number): number {
  for (let at = stack; at !== NO_STACK; at = stacks.prefix[at])
    if (!frames[stacks.frame[at]].wrapper) return at;
  return stack;
}

/** The program's own frame that made the call. */
export function callSiteOf(trace: Stacks, stack: number): StackFrame | null {
  if (stack === NO_STACK) return null;
  return trace.frames[trace.stacks.frame[withoutWrappers(trace, stack)]];
}

/** Such as `main blur.c:41`. */
export function describeFrame(frame: StackFrame): string {
  return [frame.function, placeOf(frame)].filter(Boolean).join(' ');
}

/** Such as `blur.c:41`, or `libblur.so+0x1a2f` without debug information. */
export function placeOf({ file, line, module, offset }: StackFrame): string {
  if (file !== undefined) return line ? `${fileName(file)}:${line}` : fileName(file);
  const address = offset === undefined ? '' : `0x${offset.toString(16)}`;
  return [module && fileName(module), address].filter(Boolean).join('+');
}
