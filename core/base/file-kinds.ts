/** The one list of the kinds of file that clscope knows by name. The first that matches counts. */
const ENDINGS = {
  workload: ['workload.json', 'jsonc'],
  /** A trace, a saved result or a workload: only its content tells. */
  json: ['json', 'gz'],
  source: ['cl', 'ocl', 'clc', 'c', 'cu'],
  header: ['h', 'hh', 'hpp', 'hxx', 'clh', 'inc', 'inl', 'ipp', 'def', 'cuh'],
  spirv: ['spv'],
  binary: ['bin', 'ptx', 'pocl'],
  data: ['npy', 'npz', 'png', 'raw'],
  /** Data too, but as likely to be someone's private notes. */
  text: ['csv', 'tsv', 'txt'],
};

export type FileKind = keyof typeof ENDINGS;

/** What can be built and run. */
export const TARGET_KINDS: FileKind[] = ['workload', 'source', 'spirv', 'binary'];

export function kindOfFile(path: string): FileKind | null {
  const name = path.toLowerCase();
  const kinds = Object.keys(ENDINGS) as FileKind[];
  return kinds.find((kind) => ENDINGS[kind].some((ending) => name.endsWith(`.${ending}`))) ?? null;
}

export const isCudaFile = (path: string): boolean => /\.cuh?$/i.test(path);

export function isOfKind(path: string, ...kinds: FileKind[]): boolean {
  return kinds.some((kind) => kind === kindOfFile(path));
}

/** For a file dialog's filter, which knows only what follows the last dot. */
export function extensionsOf(...kinds: FileKind[]): string[] {
  const endings = kinds.flatMap((kind) => ENDINGS[kind]);
  return [...new Set(endings.map((ending) => ending.replace(/.*\./, '')))];
}

/** The name under which a file of that kind opens: `job.json` becomes `job.workload.json`. */
export function withEndingOf(kind: FileKind, path: string): string {
  return isOfKind(path, kind) ? path : `${withoutEnding(path)}.${ENDINGS[kind][0]}`;
}

/** An ending that clscope does not know, as in `blur.v2`, is part of the name. */
export function withoutEnding(path: string): string {
  const endings = Object.values(ENDINGS).flat();
  const ending = endings.find((known) => path.toLowerCase().endsWith(`.${known}`));
  return ending ? path.slice(0, -ending.length - 1) : path;
}
