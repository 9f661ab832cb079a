/** The files that the workbench makes. Each function asks where, and gives null if the user cancels. */
import { extensionsOf, withEndingOf, withoutEnding } from '#core/base/file-kinds.ts';
import { fileName } from '#core/base/paths.ts';
import { kindOfTarget, pathBeside } from '#core/workload/file/paths.ts';
import { formatWorkload } from '#core/workload/form/to-workload.ts';
import type { Context } from '../base/context.ts';
import type { Document } from './documents.ts';

type Api = Context['api'];

const FIRST_KERNEL = `kernel void scale(global const float* input, global float* output, float factor) {
  size_t i = get_global_id(0);
  output[i] = input[i] * factor;
}
`;

/** The file is of the kind that `name` says, whatever name the user gives it. */
export function askWhere(api: Api, title: string, name: string): Promise<string | null> {
  const opensAs = kindOfTarget(name) === 'workload' ? 'workload' : 'source';
  const kind = opensAs === 'workload' ? 'Workloads' : 'Kernels';
  const filters = [{ name: kind, extensions: extensionsOf(opensAs) }];
  return api.chooseSavePath({ title, name, filters, opensAs });
}

export async function createKernel(api: Api): Promise<string | null> {
  const path = await askWhere(api, 'New kernel', 'kernel.cl');
  if (path !== null) await api.saveNewTexts([{ path, text: FIRST_KERNEL }]);
  return path;
}

/** With a kernel of the same name beside it, so that it runs as it is. */
export async function createWorkload(api: Api): Promise<string | null> {
  const path = await askWhere(api, 'New workload', 'new.workload.json');
  if (path === null) return null;
  const source = `${withoutEnding(path)}.cl`;
  const text = formatWorkload({
    version: 1,
    parameters: { n: '1M' },
    program: fileName(source),
    buffers: {
      input: { type: 'float', count: 'n', contents: 'random' },
      output: { type: 'float', count: 'n' },
    },
    steps: [
      { write: 'input' },
      { kernel: 'scale', global: 'n', args: { input: 'input', output: 'output', factor: 2 } },
      { read: 'output' },
    ],
  });
  await api.saveNewTexts([
    { path, text },
    { path: source, text: FIRST_KERNEL },
  ]);
  return path;
}

/**
 * Saves `shown` under the user's name for it, and the sample's other files beside it. A workload
 * takes its source's new name, and names that source. Gives each copy's path by its original's.
 */
export async function copySample(
  api: Api,
  shown: Document,
  others: Document[],
): Promise<Map<string, string> | null> {
  const name = fileName(shown.path);
  const path = await askWhere(api, `Save a copy of the sample ${name}`, name);
  if (path === null) return null;
  const copies = others.map(({ path: copyOf, text }) =>
    kindOfTarget(copyOf) === 'workload'
      ? {
          copyOf,
          path: withEndingOf('workload', path),
          text: text.replaceAll(JSON.stringify(name), () => JSON.stringify(fileName(path))),
        }
      : { copyOf, path: pathBeside(path, fileName(copyOf)), text },
  );
  copies.unshift({ copyOf: shown.path, path, text: shown.text });
  await api.saveNewTexts(copies);
  return new Map(copies.map((copy) => [copy.copyOf, copy.path]));
}
