/** All that another machine is given so that it can run jobs: Node, the engine and the native parts. */
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { machine, type } from 'node:os';
import { dirname, isAbsolute, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { ClscopeError } from '#core/base/errors.ts';
import { travellingNodeFolder } from '#system/installation/electron.js';
import { installation, packageRoot, plainNode } from '#system/installation/index.ts';
import { readElfNeeds } from './elf.ts';
import { hashOf, hashOfFile } from './hashes.ts';

/** Every machine with glibc and a driver has these. */
const EVERYWHERE = /^(ld-linux|ld64|lib(c|m|dl|rt|util|pthread|stdc\+\+|gcc_s|atomic)\.so)/;

export interface KitFile {
  path: string;
  /** Its path in the other machine's cache folder. */
  name: string;
  bytes: number;
}

export interface Kit {
  /** As `uname -sm` prints it. */
  system: string;
  /** The newest glibc that Node asks for, and that the native parts do: 28 for 2.28. */
  glibcMinor: { node: number; native: number };
  files: KitFile[];
  /** The names of these two among the files. */
  node: string;
  agent: string;
}

/** A Node with the libraries that it keeps beside it. Null for one that needs its distribution's. */
async function filesOfNode(node: string): Promise<string[] | null> {
  const files = new Set([node]);
  const { searchesNearby } = (await readElfNeeds(node)) ?? {};
  for (const file of files) {
    for (const library of (await readElfNeeds(file))?.libraries ?? []) {
      const nearby = join(node, '../../lib', library);
      if (searchesNearby && existsSync(nearby)) files.add(nearby);
      else if (!EVERYWHERE.test(library)) return null;
    }
  }
  return [...files];
}

/** Node itself comes first. */
async function findNode(): Promise<string[]> {
  let own = process.env.CLSCOPE_NODE ?? plainNode();
  if (!isAbsolute(own))
    own = (await promisify(execFile)(own, ['-p', 'process.execPath'])).stdout.trim();
  for (const node of [own, join(travellingNodeFolder(), 'bin/node')].filter(existsSync)) {
    const files = await filesOfNode(await realpath(node));
    if (files) return files;
  }
  throw new ClscopeError({
    kind: 'unsupported',
    message: `${own} needs its distribution’s libraries, so it cannot be copied to another machine.`,
    hint: 'Set CLSCOPE_NODE to a Node from nodejs.org or conda-forge, or install clscope’s .deb or archive, which carry one.',
  });
}

async function filesIn(folder: string): Promise<string[]> {
  const paths = (await readdir(folder, { recursive: true })).map((name) => join(folder, name));
  const kinds = await Promise.all(paths.map((path) => stat(path)));
  return paths.filter((_, at) => kinds[at].isFile()).sort();
}

/** Its folder is named after its contents, so that no two builds are ever taken for each other. */
async function partOf(title: string, root: string, paths: string[]) {
  const described = await Promise.all(
    paths.map(async (path) => {
      const [hash, needs, { size }] = await Promise.all([
        hashOfFile(path),
        readElfNeeds(path),
        stat(path),
      ]);
      return { path, inside: relative(root, path), hash, size, minor: needs?.glibcMinor ?? 0 };
    }),
  );
  const digest = hashOf(described.map(({ inside, hash }) => `${inside} ${hash}\n`).join(''));
  const nameOf = (path: string) => `${title}-${digest.slice(0, 16)}/${relative(root, path)}`;
  return {
    nameOf,
    files: described.map(({ path, size }) => ({ path, name: nameOf(path), bytes: size })),
    glibcMinor: Math.max(...described.map(({ minor }) => minor)),
  };
}

export async function assembleKit(): Promise<Kit> {
  if (process.platform !== 'linux') {
    throw new ClscopeError({
      kind: 'unsupported',
      message: 'Another machine can be used only from Linux, since it runs a copy of this clscope.',
    });
  }
  if (!existsSync(installation.addon)) {
    throw new ClscopeError({
      kind: 'unsupported',
      message: 'The native code was not built here, so there is none to copy to another machine.',
      hint: 'Install clscope again; in a checkout, run "npm start".',
    });
  }
  const manifest = join(packageRoot, 'package.json');
  const { version } = JSON.parse(await readFile(manifest, 'utf8')) as { version: string };
  const [nodeFiles, engineFiles, nativeFiles] = await Promise.all([
    findNode(),
    filesIn(dirname(installation.engine)),
    filesIn(dirname(installation.addon)),
  ]);
  const [node, own] = await Promise.all([
    partOf('node', join(nodeFiles[0], '../..'), nodeFiles),
    partOf(`clscope-${version}`, packageRoot, [manifest, ...engineFiles, ...nativeFiles]),
  ]);
  return {
    system: `${type()} ${machine()}`,
    glibcMinor: { node: node.glibcMinor, native: own.glibcMinor },
    files: [...own.files, ...node.files],
    node: node.nameOf(nodeFiles[0]),
    agent: own.nameOf(installation.agent),
  };
}
