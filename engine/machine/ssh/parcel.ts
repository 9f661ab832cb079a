/** Turns a request into an order for another machine. All that must travel is told by the job's contract. */
import { constants, existsSync } from 'node:fs';
import { access, readdir, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { inputError } from '#core/base/errors.ts';
import { isOfKind, kindOfFile } from '#core/base/file-kinds.ts';
import { contractOf, targetsOf, type JobName, type JobRequest } from '#core/protocol/jobs/index.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import type { Target } from '#core/workload/form/target.ts';
import { fileError } from '#system/file-errors.ts';
import { readTextFile } from '#system/files.ts';
import { COMPUTED_INCLUDE } from '#system/sources.ts';
import { filesOfTarget } from '#system/target-files.ts';
import type { JobOptions } from '../job-starter.ts';
import { hashOf, hashOfFile } from './hashes.ts';
import type { Order, Places } from './messages.ts';
import { MovedPaths, withStrings } from './moved-paths.ts';

interface InputFile {
  path: string;
  hash: string;
  bytes: number;
  /** Of a source or a workload, which may name other files. */
  text?: string;
}

export interface Inputs {
  files: InputFile[];
  folders: string[];
  /** With those that do not exist, which the job reports in its own words. */
  named: Set<string>;
}

export interface Parcel {
  order: Order;
  paths: MovedPaths;
  /** By hash. With `text`, that is sent in place of the file. */
  contents: Map<string, InputFile>;
  /** Where a file that the job left there belongs here. Null for one that it was not to write. */
  homeOf(there: string): { path: string; mayReplace: boolean } | null;
}

async function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}

async function namedBy(target: Target, withData: boolean) {
  const { texts, others, data, folders } = await filesOfTarget(target);
  if (kindOfTarget(target.path) === 'workload') texts.push(target.path);
  const read = async (path: string) => target.edits?.[path] ?? readTextFile(path).catch(() => '');
  if ((await Promise.all(texts.map(read))).some((text) => COMPUTED_INCLUDE.test(text))) {
    for (const folder of folders) {
      const names = (await namesIn(folder)).filter((name) => isOfKind(name, 'header', 'source'));
      texts.push(...names.map((name) => join(folder, name)));
    }
  }
  return { texts, others: [...others, ...(withData ? data : [])], folders };
}

/** Finds and hashes the files that a job reads. It needs no connection. */
export async function findInputs<Name extends JobName>(
  name: Name,
  request: JobRequest<Name>,
): Promise<Inputs> {
  const contract = contractOf(name);
  const found = await Promise.all(
    targetsOf(name, request).map((target) => namedBy(target, !contract.onlyBuilds)),
  );
  const texts = new Set(found.flatMap((each) => each.texts).map((path) => resolve(path)));
  const others = found.flatMap((each) => [...each.others, ...each.folders]);
  const named = new Set([...contract.reads(request), ...texts, ...others].map((at) => resolve(at)));
  const inputs: Inputs = { files: [], folders: [], named };
  for (const path of [...named].sort()) {
    if (!existsSync(path)) continue;
    try {
      const file = await stat(path);
      if (file.isDirectory()) inputs.folders.push(path);
      else if (file.isFile()) {
        await access(path, constants.R_OK);
        const text = texts.has(path) ? await readTextFile(path) : undefined;
        inputs.files.push({ path, hash: await hashOfFile(path), bytes: file.size, text });
      } else throw inputError(`${path} is not a plain file, so it cannot go to another machine.`);
    } catch (error) {
      throw fileError(error, 'read', path);
    }
  }
  return inputs;
}

export async function packParcel<Name extends JobName>(
  name: Name,
  request: JobRequest<Name>,
  options: JobOptions,
  { files, folders, named }: Inputs,
  places: Places,
  job: number,
): Promise<Parcel> {
  const contract = contractOf(name);
  // The same files get the same paths each time, or no driver would find its build in its cache.
  const digest = hashOf(JSON.stringify([files.map(({ path, hash }) => [path, hash]), folders]));
  const tree = join(places.trees, digest.slice(0, 32));
  const outputs = join(places.outputs, String(job));
  // A name tells its file's format, so it stays.
  const writes = new Map(
    contract.writes(request).map((path, at) => [path, join(outputs, String(at), basename(path))]),
  );
  const { savesTo } = contract.launches?.(request) ?? {};
  const saves = join(outputs, 'saved');
  const paths = new MovedPaths(
    tree,
    named,
    new Map([...writes, ...(savesTo === undefined ? [] : [[savesTo, saves] as const])]),
  );

  const targets = new Set<object>(targetsOf(name, request));
  // A program's words and folder are the other machine's, though they may read like paths here.
  const moveWord = (text: string): string => (text === savesTo ? text : paths.path(text));
  const moved = withStrings(request, moveWord, (object) =>
    targets.has(object) ? paths.target(object as Target) : undefined,
  );
  const sent = files.map(({ text, ...file }): InputFile => {
    const there = text === undefined ? text : paths.text(file.path, text);
    if (there === undefined || there === text) return file;
    return { ...file, hash: hashOf(there), bytes: Buffer.byteLength(there), text: there };
  });
  const taken = savesTo === undefined ? [] : await namesIn(savesTo);
  const folder = tree + process.cwd();

  return {
    paths,
    contents: new Map(sent.map((file) => [file.hash, file])),
    order: {
      name,
      request: savesTo === undefined ? moved : (contract.savingTo?.(moved, saves) ?? moved),
      options: { ...options, terminal: false, folder },
      files: sent.map(({ path, hash }) => ({ path: tree + path, hash })),
      folders: [
        folder,
        ...folders.map((path) => tree + path),
        ...[...writes.values()].map((path) => join(path, '..')),
        ...(savesTo === undefined ? [] : [saves]),
      ],
      outputs,
      takenNames: taken.filter(kindOfFile).map((each) => join(saves, each)),
    },
    homeOf(there) {
      const asked = [...writes].find(([, path]) => path === there)?.[0];
      if (asked !== undefined) return { path: asked, mayReplace: true };
      if (savesTo === undefined || !resolve(there).startsWith(`${saves}/`)) return null;
      return { path: join(savesTo, resolve(there).slice(saves.length)), mayReplace: false };
    },
  };
}
