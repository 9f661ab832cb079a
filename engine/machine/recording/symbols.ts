/** Names a recording's stacks on the machine that ran the program, where its files are. */
import { readFile, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { ResolvedStacks } from '#core/capture/events.ts';
import { ownAddresses, resolveStacks, type RawStack } from '#core/capture/recorder/stack-frames.ts';
import type { StackFrame } from '#core/trace/host-model.ts';
import type { Warning } from '#core/trace/model.ts';
import { errorCode } from '#system/file-errors.ts';
import { framesAt } from './binutils.ts';

const LARGEST_SOURCE_BYTES = 16 << 20;
const LONGEST_LINE = 240;
/** A copy of a whole folder may write a source just after the program. */
const COPYING_MS = 2000;

const NO_BINUTILS: Warning = {
  code: 'no-symbols',
  message:
    'The machine that ran the program lacks addr2line or nm, so call stacks give modules and offsets in place of C and C++ functions and lines. Install binutils there.',
};

interface Context {
  /** The program's working folder. */
  folder: string;
  startedAtMs: number;
  warn: (warning: Warning) => void;
}

function addTo<Key, Value>(lists: Map<Key, Set<Value>>, key: Key, value: Value): void {
  lists.set(key, (lists.get(key) ?? new Set<Value>()).add(value));
}

/** A file that changed after it was compiled, or read by Python, may have another line there. */
async function addSourceLines(frames: StackFrame[], context: Context): Promise<void> {
  const byFile = new Map<string, Set<StackFrame>>();
  for (const frame of frames) if (frame.file && !frame.wrapper) addTo(byFile, frame.file, frame);
  for (const [file, own] of byFile) {
    try {
      const path = resolve(context.folder, file);
      const facts = await stat(path);
      if (!facts.isFile() || facts.size > LARGEST_SOURCE_BYTES) continue;
      const lines = (await readFile(path, 'utf8')).split('\n');
      for (const frame of own) {
        const readAtMs = frame.module
          ? (await stat(frame.module)).mtimeMs + COPYING_MS
          : context.startedAtMs;
        const source = lines.at((frame.line ?? 0) - 1)?.trim();
        if (frame.line && source && facts.mtimeMs <= readAtMs)
          frame.source = source.slice(0, LONGEST_LINE);
      }
    } catch (error) {
      // Most libraries were compiled elsewhere.
      if (!errorCode(error)) throw error;
    }
  }
}

async function nativeFrames(raw: RawStack[], { warn }: Context) {
  const offsets = new Map<string, Set<number>>();
  for (const stack of raw)
    for (const { module, offset } of ownAddresses(stack))
      if (module) addTo(offsets, module, offset);
  const found = new Map<string, Map<number, StackFrame[]>>();
  for (const [module, own] of offsets) {
    try {
      found.set(module, await framesAt(module, [...own]));
    } catch (error) {
      // Otherwise the file has gone or cannot be read, and its frames say what is known.
      if (errorCode(error) === 'ENOENT') warn(NO_BINUTILS);
    }
  }
  return found;
}

export async function nameStacks(raw: RawStack[], context: Context): Promise<ResolvedStacks> {
  const native = await nativeFrames(raw, context);
  const resolved = resolveStacks(raw, (stack) => [
    ...stack.python
      .toReversed()
      .map(({ line, ...frame }) => ({ ...frame, ...(line > 0 && { line }) })),
    ...ownAddresses(stack).flatMap(
      ({ module, offset }) =>
        native.get(module)?.get(offset) ?? [module ? { module, offset } : { offset }],
    ),
  ]);
  await addSourceLines(resolved.frames, context);
  return resolved;
}
