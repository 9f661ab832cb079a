/** This computer's half of the talk with the start script. */
import { createReadStream } from 'node:fs';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { ClscopeError, type Failure } from '#core/base/errors.ts';
import { formatBytes } from '#core/base/units.ts';
import type { ConnectionProgress } from '#core/protocol/machines.ts';
import type { Kit, KitFile } from './kit.ts';
import type { Wire } from './wire.ts';

/** Each costs two round trips, and moves the progress bar. */
const PIECE_BYTES = 4 * 1024 ** 2;
/** Level 6 would save a tenth of the bytes, for three times the time. */
const GZIP_LEVEL = 1;
/** Node's own builds need this one, and so do the native parts where conda-forge's compiler made them. */
const OLDEST_GLIBC_MINOR = 28;

const OTHER_FOLDER =
  'Choose another with XDG_CACHE_HOME there, as in the prefix "env XDG_CACHE_HOME=/scratch/me".';

function oldLibc(host: string, found: string, { glibcMinor }: Kit): Omit<Failure, 'kind'> {
  const { node, native } = glibcMinor;
  const needed = `glibc 2.${Math.max(node, native)} or later`;
  if (!found.startsWith('glibc'))
    return { message: `${host} has another C library than glibc, and clscope needs ${needed}.` };
  const minor = Number(found.split('.')[1]);
  const hint =
    minor < OLDEST_GLIBC_MINOR
      ? 'A container there may have a newer one, as with the prefix "apptainer exec --nv IMAGE".'
      : minor < native
        ? 'Install micromamba here and build clscope again: it then runs on glibc 2.28.'
        : 'Set CLSCOPE_NODE to a Node from nodejs.org, which runs on glibc 2.28.';
  return { message: `${host} has ${found}, and this build of clscope needs ${needed}.`, hint };
}

function refusal(word: string, rest: string, host: string, cache: string, kit: Kit) {
  const [neededBytes, freeKiB] = rest.split(' ').map(Number);
  switch (word) {
    case 'other-system':
      return {
        message: `${host} is ${rest}, and this clscope is built for ${kit.system}.`,
        hint: 'Install clscope there, and open its traces here.',
      };
    case 'old-libc':
      return oldLibc(host, rest, kit);
    case 'noexec':
      return {
        message: `${host} lets no program run from ${cache}: it is mounted noexec.`,
        hint: OTHER_FOLDER,
      };
    case 'no-room':
      return {
        message: `${host} has ${formatBytes(1024 * freeKiB)} free in ${cache}, and clscope needs ${formatBytes(neededBytes)}.`,
        hint: `Free some space. ${OTHER_FOLDER}`,
      };
    default:
      return {
        message: `clscope could not be copied into ${cache} on ${host}.`,
        hint: `The folder must be writable, with room in your quota. ${OTHER_FOLDER}`,
      };
  }
}

/** The next piece is packed while this one travels. */
async function* packedPieces({ path }: KitFile): AsyncGenerator<[Promise<Buffer>, number]> {
  let previous: [Promise<Buffer>, number] | undefined;
  for await (const chunk of createReadStream(path, { highWaterMark: PIECE_BYTES })) {
    const bytes = chunk as Buffer;
    const packed = promisify(gzip)(bytes, { level: GZIP_LEVEL });
    if (previous) yield previous;
    previous = [packed, bytes.length];
  }
  yield previous ?? [promisify(gzip)(''), 0];
}

/** Copies what the machine lacks, and settles when it starts the agent. Throws if it closes first. */
export async function installKit(
  wire: Wire,
  kit: Kit,
  host: string,
  onProgress: (progress: ConnectionProgress) => void,
): Promise<void> {
  let cache = '';
  const lacking: KitFile[] = [];
  async function hear(): Promise<string> {
    for (let line = await wire.line(); line; line = await wire.line()) {
      const { word, rest } = line;
      if (word === 'cache') cache = rest;
      else if (word === 'lacks') lacking.push(kit.files[Number(rest)]);
      else if (['ready', 'go', 'starting'].includes(word)) return word;
      else throw new ClscopeError({ kind: 'machine', ...refusal(word, rest, host, cache, kit) });
    }
    throw new Error('The other end closed.');
  }
  function tell(bytes: string | Buffer): Promise<string> {
    void wire.write(bytes);
    return hear();
  }

  if ((await hear()) === 'starting') return;
  const total = lacking.reduce((sum, { bytes }) => sum + bytes, 0);
  const label = `Copying clscope to ${host} (${formatBytes(total)})`;
  let done = 0;
  onProgress({ label, done, total });
  for (const file of lacking) {
    for await (const [packing, bytes] of packedPieces(file)) {
      const packed = await packing;
      // Only one of `sh` and `head` may be reading when bytes arrive, as either may read ahead.
      await tell(`piece ${packed.length}\n`);
      await tell(packed);
      onProgress({ label, done: (done += bytes), total });
    }
    await tell(`file ${file.name}\n`);
  }
  await tell('done\n');
}
