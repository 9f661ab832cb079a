/** The program that Nsight Compute runs: one launch, from files. The profiler and CUPTI exclude each other. */
import { readFileSync, writeFileSync } from 'node:fs';
import { deserialize } from 'node:v8';
import { toFailure } from '#core/base/errors.ts';
import { addon, COLLECTION_MODES } from '../../shared/addon.ts';
import { explained } from '../../shared/call-failure.ts';
import { fill } from '../../shared/memories.ts';
import { cudaAddon } from '../addon.ts';
import { callError } from '../cuda-errors.ts';
import { withMemories } from '../launches.ts';
import { ORDER_FILE, type Order } from './order.ts';

function* contentsOf(files: string[]): Iterable<Uint8Array> {
  for (const file of files) yield readFileSync(file);
}

async function replay({ ordinal, image, buffers, launch }: Order): Promise<void> {
  const cuda = cudaAddon();
  cuda.survey([]);
  const context = await cuda.createContext(ordinal);
  const handles = await Promise.all(
    buffers.map(({ bytes, files }) =>
      fill(cuda.createBuffer(context, bytes, bytes), contentsOf(files)),
    ),
  );
  const placed = withMemories(launch, ({ buffer, offset, bytes }) =>
    cuda.createSubBuffer(handles[buffer], offset, bytes),
  );
  const { handle } = cuda.createPlan(context, {
    ...{ hostMemory: 'pageable', asGraph: false, hostActions: [] },
    queues: [{ device: 0, outOfOrder: false }],
    operations: [{ type: 'kernel', module: await cuda.loadModule(context, image), ...placed }],
    commands: {
      ...{ operation: new Uint32Array(1), queue: new Int32Array(1), after: new Uint8Array(1) },
      waitsFor: { starts: new Uint32Array(2), values: new Uint32Array() },
    },
  });
  const collection = COLLECTION_MODES.indexOf('lazy');
  await addon().startRun(handle, { repeats: 1, restore: false, output: undefined, collection })
    .elapsedNs;
  for (const [index, { files, changed }] of buffers.entries()) {
    let offset = 0;
    for (const file of changed ? files : []) {
      const piece = readFileSync(file);
      addon().readMemory(handles[index], 'device', offset, piece);
      writeFileSync(file, piece);
      offset += piece.length;
    }
  }
}

try {
  await replay(deserialize(readFileSync(ORDER_FILE)) as Order);
} catch (error) {
  console.error(`clscope: ${toFailure(explained(error, callError)).message}`);
  process.exitCode = 1;
}
