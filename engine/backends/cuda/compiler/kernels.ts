/** A program's kernels, from what the compiler made of it. No GPU is needed. */
import { productOf } from '#core/workload/file/sizes.ts';
import type {
  ArgumentInfo,
  KernelInfo,
  KernelLimits,
  TypeLayout,
} from '#core/workload/program/model.ts';
import { unusedName } from '#core/workload/program/names.ts';
import { parseResources } from '../../shared/build-log.ts';
import { largestGroupWith } from '../../shared/nvidia.ts';
import type { Compiled } from './compile.ts';
import { readDebugEntries, TAG, type DebugEntry } from './debug-entries.ts';
import {
  entriesOf,
  filesOf,
  functionsOf,
  sizesAfter,
  symbolOfInstance,
  wordsReachedBy,
  type Entry,
} from './ptx.ts';
import { bare, isConst, isPointer, layoutOf, membersOf } from './types.ts';

/** Where an argument goes: into a parameter at an offset, or else it is the dynamic shared memory. */
export interface Slot {
  parameter: number;
  offset: number;
  bytes: number;
  /** The name of its enum, which host code must cast to. */
  enumeration?: string;
}

export interface CudaKernel {
  info: KernelInfo;
  symbol: string;
  /** As host code names it. */
  spelling: string;
  /** The size of each. */
  parameters: number[];
  slots: (Slot | null)[];
  launchesKernels: boolean;
  /** The `__constant__` variables that it reads, and that nothing but host code would fill. */
  emptyConstants: string[];
  file?: string;
  line: number;
}

export interface ProgramContents {
  kernels: CudaKernel[];
  layouts: Map<string, TypeLayout>;
}

/** The same on every GPU that CUDA 11 knows. */
const BLOCK = { maxWorkGroupSize: 1024, registersPerGroup: 65536 };

/** The names that lead to a mangled symbol's own: `ns` and `raw` in `_ZN2ns3rawE`. */
function namesIn(symbol: string): string[] {
  const names: string[] = [];
  for (
    let rest = symbol.replace(/^_ZN?L?/, ''), length;
    symbol.startsWith('_Z') && (length = parseInt(rest));
  ) {
    rest = rest.slice(String(length).length);
    names.push(rest.slice(0, length));
    rest = symbol.startsWith('_ZN') ? rest.slice(length) : '';
  }
  return names.length > 0 ? names : [symbol];
}

function limitsOf(entry: Entry, log: string): KernelLimits {
  const resources = parseResources(log, entry.symbol);
  const required = sizesAfter(entry, 'reqntid');
  const bound = productOf(required ?? sizesAfter(entry, 'maxntid') ?? [BLOCK.maxWorkGroupSize]);
  return {
    ...resources,
    maxWorkGroupSize: Math.min(bound, largestGroupWith(resources.registers ?? 1, BLOCK)),
    preferredMultiple: 32,
    requiredWorkGroupSize: required,
  };
}

function holdsPointer(type: DebugEntry | undefined): boolean {
  return (membersOf(type) ?? []).some(
    (member) => isPointer(member.type) || holdsPointer(member.type),
  );
}

/** The parameters of a pack share its name, and a form gives values by name. */
function namedApart(args: ArgumentInfo[]): ArgumentInfo[] {
  const taken = new Set<string>();
  return args.map((arg) => {
    const name = unusedName(arg.name, (each) => taken.has(each));
    taken.add(name);
    return { ...arg, name };
  });
}

class Reader {
  readonly layouts = new Map<string, TypeLayout>();
  private readonly bySymbol = new Map<string, DebugEntry>();
  private readonly debugFiles: Map<number, string>;
  private readonly functions: Map<string, string>;
  private readonly sharedArrays: string[];
  private readonly emptyConstants: string[];

  constructor(private readonly compiled: Compiled) {
    const { ptx, debugPtx } = compiled;
    this.debugFiles = filesOf(debugPtx);
    this.functions = functionsOf(ptx);
    for (const entry of readDebugEntries(debugPtx)) {
      const symbol = entry.symbol ?? entry.name;
      if (
        symbol &&
        [TAG.subprogram, TAG.variable].includes(entry.tag) &&
        (entry.symbol ?? !this.bySymbol.has(symbol))
      )
        this.bySymbol.set(symbol, entry);
      if (entry.tag === TAG.typedef && entry.name) this.layouts.set(entry.name, layoutOf(entry));
    }
    const declared = (pattern: RegExp): string[] =>
      Array.from(ptx.matchAll(pattern), ([, name]) => name);
    this.sharedArrays = declared(/^\.extern \.shared .* ([\w$]+)\[\];/gm);
    this.emptyConstants = declared(/^(?:\.visible )?\.const [^=\n]* ([\w$]+)(?:\[\d+\])?;/gm);
  }

  kernelOf(entry: Entry): CudaKernel {
    const { log, files } = this.compiled;
    const { symbol, parameters } = entry;
    const described = this.bySymbol.get(symbol);
    const own = described?.children.filter(({ tag }) => tag === TAG.parameter);
    const args = parameters.flatMap((bytes, parameter): [ArgumentInfo, Slot | null][] => {
      const slot = { parameter, offset: 0, bytes };
      const { name = `arg${parameter}`, type } = own?.[parameter] ?? {};
      if (own?.length === parameters.length) return this.argumentsOf(name, type, slot);
      const unknown = { kind: 'unknown', typeName: '', addressSpace: 'private' } as const;
      return [[{ name: `arg${parameter}`, ...unknown, access: 'read-write' }, slot]];
    });
    const reached = wordsReachedBy(entry, this.functions);
    // All such arrays begin at one address.
    const shared = this.sharedArrays.find((each) => reached.has(each));
    if (shared) args.push([this.sharedArgument(shared), null]);
    const names = namesIn(symbol).filter((each) => !each.startsWith('_GLOBAL__N'));
    const name = described?.name ?? names.at(-1) ?? symbol;
    return {
      ...{ symbol, parameters, spelling: [...names.slice(0, -1), name].join('::') },
      info: {
        name,
        args: namedApart(args.map(([info]) => info)),
        limits: limitsOf(entry, log),
        isCuda: true,
      },
      slots: args.map(([, slot]) => slot),
      launchesKernels: [...reached].some((word) => /cuda\w*LaunchDevice/.test(word)),
      emptyConstants: this.emptyConstants
        .filter((each) => reached.has(each))
        .map((each) => namesIn(each).join('::')),
      file: files.get(this.debugFiles.get(described?.file ?? 0) ?? ''),
      line: described?.line ?? 1,
    };
  }

  private typeNameOf(type: DebugEntry | undefined): string {
    const layout = layoutOf(type);
    this.layouts.set(layout.name, layout);
    return layout.name;
  }

  /** No value that a user types could hold an address, so a struct with pointers is taken apart. */
  private argumentsOf(
    name: string,
    type: DebugEntry | undefined,
    slot: Slot,
  ): [ArgumentInfo, Slot][] {
    if (holdsPointer(type)) {
      return (membersOf(type) ?? []).flatMap((member) =>
        this.argumentsOf(`${name}_${member.name}`, member.type, {
          ...slot,
          offset: slot.offset + member.offset,
        }),
      );
    }
    const { tag, name: enumeration, type: target } = bare(type) ?? {};
    const placed = {
      ...slot,
      bytes: layoutOf(type).bytes,
      ...(tag === TAG.enumeration && { enumeration }),
    };
    if (!isPointer(type))
      return [
        [
          {
            name,
            kind: 'value',
            typeName: this.typeNameOf(type),
            addressSpace: 'private',
            access: 'read',
          },
          placed,
        ],
      ];
    const access = isConst(target) ? 'read' : 'read-write';
    return [
      [
        { name, kind: 'buffer', typeName: this.typeNameOf(target), addressSpace: 'global', access },
        placed,
      ],
    ];
  }

  private sharedArgument(symbol: string): ArgumentInfo {
    return {
      name: namesIn(symbol).at(-1) ?? symbol,
      kind: 'local',
      typeName: this.typeNameOf(bare(this.bySymbol.get(symbol)?.type)?.type),
      addressSpace: 'local',
      access: 'read-write',
    };
  }
}

/** Overloads and namespaces can give two kernels one name. */
function tellApart(kernels: CudaKernel[]): void {
  const withTypes = ({ spelling, info }: CudaKernel): string =>
    `${spelling}(${info.args.map(({ typeName, kind }) => typeName + (kind === 'value' ? '' : '*')).join(', ')})`;
  for (const nameOf of [
    ({ spelling }: CudaKernel) => spelling,
    withTypes,
    ({ symbol }: CudaKernel) => symbol,
  ]) {
    const alike = kernels.filter((one) =>
      kernels.some((other) => other !== one && other.info.name === one.info.name),
    );
    for (const kernel of alike) kernel.info.name = nameOf(kernel);
  }
}

/** In the order of the source. One of `instances` goes by the name under which it was asked for. */
export function readContents(
  compiled: Compiled,
  mainFile: string,
  instances: string[] = [],
): ProgramContents {
  const reader = new Reader(compiled);
  const all = entriesOf(compiled.ptx).map((entry) => reader.kernelOf(entry));
  // Thrust and CUB bring kernels of their own.
  const own = all.some(({ file }) => file) ? all.filter(({ file }) => file) : all;
  const isForeign = ({ file }: CudaKernel): number => Number(file !== mainFile);
  own.sort(
    (a, b) =>
      isForeign(a) - isForeign(b) ||
      a.line - b.line ||
      a.info.name.localeCompare(b.info.name, 'en', { numeric: true }),
  );
  tellApart(own);
  const asked = instances.flatMap((name, at) => {
    const kernel = all.find(({ symbol }) => symbol === symbolOfInstance(compiled.ptx, at));
    return kernel ? { ...kernel, info: { ...kernel.info, name } } : [];
  });
  const kernels = own.flatMap((kernel) => {
    const renamed = asked.filter(({ symbol }) => symbol === kernel.symbol);
    return renamed.length > 0 ? renamed : kernel;
  });
  return { kernels, layouts: reader.layouts };
}
