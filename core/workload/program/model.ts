import type { Diagnostic } from '../../base/errors.ts';

export interface SourceFile {
  /** Absolute. Its folder is searched for includes. */
  path: string;
  text: string;
}

export interface ProgramSpec {
  name: string;
  code: { kind: 'source'; files: SourceFile[] } | { kind: 'spirv' | 'binary'; path: string };
  options: string;
  /** CUDA's templates to build, as in `reduce<float, 256>`. */
  instances?: string[];
  /** Unsaved texts by absolute path, which stand in for the headers on disk. */
  edits?: Record<string, string>;
}

export interface ArgumentInfo {
  /** `arg0`, `arg1`… where the driver gives no names. */
  name: string;
  kind: 'value' | 'buffer' | 'local' | 'image' | 'sampler' | 'queue' | 'unknown';
  /** As the compiler spells it, without qualifiers or `*`: `float4`, `Particle`, `image2d_t`. */
  typeName: string;
  addressSpace: 'private' | 'global' | 'constant' | 'local';
  /** What the signature lets the kernel do to the memory: `const` and `constant` give `read`. */
  access: 'read' | 'write' | 'read-write';
}

export interface KernelLimits {
  maxWorkGroupSize: number;
  preferredMultiple: number;
  requiredWorkGroupSize: number[] | null;
  localMemoryBytes: number;
  privateMemoryBytes: number;
  /** Null where the driver does not tell. */
  registers: number | null;
  spillBytes: number | null;
}

export interface KernelInfo {
  name: string;
  args: ArgumentInfo[];
  limits: KernelLimits;
  /** Its last argument may be its dynamic shared memory, and a struct with pointers is several. */
  isCuda?: boolean;
}

export interface ProgramInfo {
  name: string;
  kernels: KernelInfo[];
  log: string;
  diagnostics: Diagnostic[];
  buildNs: number;
  /** Whether a global size that the local size does not divide may be launched. */
  nonUniformWorkGroups: boolean;
  /** The device's binary, with its text where it is text. No size on PoCL, which compiles at launch. */
  binary: { bytes: number | null; text: string | null };
}

export type ScalarType =
  | 'char'
  | 'uchar'
  | 'short'
  | 'ushort'
  | 'int'
  | 'uint'
  | 'long'
  | 'ulong'
  | 'half'
  | 'float'
  | 'double';

/** A type's bytes as the device's compiler lays them out. A scalar is a vector of one lane. */
export type TypeLayout = { name: string; bytes: number } & (
  | { kind: 'vector'; scalar: ScalarType; lanes: number }
  /** An opaque one is the bytes of a type whose fields could not be found. */
  | { kind: 'array'; element: TypeLayout; length: number; isOpaque?: boolean }
  | { kind: 'struct'; fields: { name: string; offset: number; layout: TypeLayout }[] }
);

/** A value as a user writes it. Strings carry 64-bit integers, `inf` and `nan`. */
export type Literal = number | string | Literal[] | { [field: string]: Literal };
