import { inputError } from '#core/base/errors.ts';
import { fileName } from '#core/base/paths.ts';
import { readTrace } from '#core/formats/read.ts';
import { ranksOf, type NamedTrace } from '#core/ranks/merge-headers.ts';
import { mergeTraces } from '#core/ranks/merge.ts';
import type { Trace } from '#core/trace/model.ts';

/** Fails as soon as a file shows that these are not the ranks of one job. */
export async function readRanks(
  paths: string[],
  chunksOf: (path: string, place: number) => AsyncIterable<Uint8Array>,
): Promise<Trace> {
  const parts: NamedTrace[] = [];
  const taken = new Set<number>();
  for (const [place, path] of paths.entries()) {
    const name = fileName(path);
    const check = (trace: Trace): void => {
      const ranks = ranksOf(trace);
      if (ranks.length === 0 || ranks.some((rank) => taken.has(rank)))
        throw inputError(`${name} is not a further rank of the same job.`);
    };
    const trace = await readTrace(chunksOf(path, place), place < 2 ? { onPartial: check } : {});
    check(trace);
    for (const rank of ranksOf(trace)) taken.add(rank);
    parts.push({ name, trace });
  }
  return mergeTraces(parts);
}
