import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serialize } from 'node:v8';
import { installation } from '#system/installation/index.ts';
import { makeScratchFolder } from '#system/scratch.ts';
import type { CountedRun } from '../../session.ts';
import type { Memories } from '../../shared/memories.ts';
import type { CudaLaunch } from '../addon.ts';
import type { UserFiles } from '../compiler/ptx.ts';
import { withMemories } from '../launches.ts';
import { findNsight, profile } from './nsight.ts';
import { ORDER_FILE, type Order } from './order.ts';
import { readReport } from './report.ts';

export interface Code {
  /** A cubin, or PTX that ends with a zero. */
  image: Uint8Array;
  /** Tells which lines call which. */
  ptx: string;
  files: UserFiles;
}

/** Runs the launch under Nsight Compute, on copies of the memories, which may be OpenCL's. */
export async function countLaunch(
  ordinal: number,
  { image, ptx, files }: Code,
  named: CudaLaunch<string>,
  memories: Memories,
): Promise<CountedRun> {
  const ncu = findNsight();
  const pointers = named.parameters.flatMap((parameter) => parameter.pointers);
  const roots = [...new Set(pointers.map(({ memory }) => memories.get(memory).root))];
  const folder = makeScratchFolder('clscope-counters-');
  try {
    const buffers = roots.map((root, index) => ({
      bytes: root.bytes,
      changed: pointers.some(
        ({ memory, changed }) => changed && memories.get(memory).root === root,
      ),
      files: Array.from(memories.read(root.name, 'device'), (piece, place) => {
        const file = join(folder, `${index}.${place}`);
        writeFileSync(file, piece);
        return file;
      }),
    }));
    const launch = withMemories(named, (name) => {
      const { root, offset, spec } = memories.get(name);
      return { buffer: roots.indexOf(root), offset, bytes: spec.bytes };
    });
    writeFileSync(
      join(folder, ORDER_FILE),
      serialize({ ordinal, image, buffers, launch } satisfies Order),
    );
    const tables = await profile(ncu, [process.execPath, installation.replay], folder);

    const outputs = new Map(
      buffers.flatMap(({ changed, files }, index) =>
        changed ? [[roots[index].name, files.map((file) => readFileSync(file))] as const] : [],
      ),
    );
    const read = (memory: string) => outputs.get(memory) ?? [...memories.read(memory, 'device')];
    return {
      report: readReport(tables, ptx, files),
      read,
      stillHolds: (memory, _, pieces) =>
        read(memory).every((piece, at) => Buffer.compare(piece, pieces[at]) === 0),
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
