/** Has the system's clang preprocess and parse a program. It builds nothing. */
import type { Diagnostic } from '#core/base/errors.ts';
import { BUILTINS, builtinLayout } from '#core/workload/program/layout.ts';
import type { SourceFile } from '#core/workload/program/model.ts';
import { declarationsFrom, type ClangNode } from '#core/workload/syntax/from-clang.ts';
import type { DeviceMacros } from '#core/workload/syntax/macros.ts';
import type { SyntaxTree } from '#core/workload/syntax/tree.ts';
import { parseDiagnostics } from '../diagnostics.ts';
import { gatherSources } from '../sources.ts';
import { preprocess, type Preprocessed } from './preprocess.ts';
import { runClang } from './run.ts';

export interface ParseRequest {
  files: SourceFile[];
  /** As the device's compiler gets them. */
  options: string;
  edits?: Record<string, string>;
  /** Absent: clang's own, for a device with every extension. */
  macros?: DeviceMacros;
  signal?: AbortSignal;
}

export interface Parsed {
  /** Null where there are errors. */
  tree: SyntaxTree | null;
  /** The errors, at the user's own files and lines. Past a macro, a column may be off. */
  diagnostics: Diagnostic[];
}

interface Dialect {
  standard: string;
  target: string;
  unknownFunctions: string[];
}

const AS_TYPE = /\bas_(\w+)(?=\s*\()/g;
const UNDECLARED = /(?:undeclared identifier|unknown builtin|(?:of|undeclared) function) '(\w+)'/;
const MEANINGFUL = /-cl-(?:single-precision-constant|fast-relaxed-math)/g;
/** Inline assembly is parsed only for its own processor. */
const TARGETS = ['spir64', 'nvptx64-nvidia-nvcl', 'amdgcn-amd-amdhsa'];

function standardOf({ options, macros }: ParseRequest): string {
  const named = /-cl-std=(CL\d\.\d)/i.exec(options)?.[1].toUpperCase();
  const version = /^(\d)(\d)0$/.exec(macros?.__OPENCL_C_VERSION__ ?? '');
  const standard = named ?? (version ? `CL${version[1]}.${version[2]}` : 'CL1.2');
  // Drivers take 1.2's `static` and `printf` under the older names too.
  return standard < 'CL1.2' ? 'CL1.2' : standard;
}

const languageOf = ({ standard, target }: Dialect, { options }: ParseRequest): string[] => [
  `-cl-std=${standard}`,
  `--target=${target}`,
  ...(target.startsWith('amdgcn') ? ['-nogpulib'] : []),
  ...(options.match(MEANINGFUL) ?? []),
];

/**
 * `as_float` and its like are macros in clang's header, inside which it gives no true offsets. They
 * become functions with names of the same length. So does each character become one byte.
 */
function forClang(text: string, { unknownFunctions }: Dialect): { head: string; body: string } {
  const overload = '__attribute__((overloadable))';
  const declarations = new Set(unknownFunctions.map((name) => `int ${overload} ${name}(...);`));
  const body = text.replace(/[^\0-~]/g, '_').replace(AS_TYPE, (call, name: string) => {
    const bytes = builtinLayout(name)?.bytes;
    for (const from of BUILTINS.filter((layout) => layout.bytes === bytes))
      declarations.add(`${name} ${overload} aS_${name}(${from.name});`);
    return bytes ? `aS_${name}` : call;
  });
  const pragmas = ['cl_khr_fp16', 'cl_khr_fp64', '__cl_clang_variadic_functions'].map(
    (name) => `_Pragma("OPENCL EXTENSION ${name} : enable")`,
  );
  return { head: `${[...pragmas, ...declarations].join(' ')}\n`, body };
}

/** Another way to read the text, which its errors suggest. */
function nextDialect(dialect: Dialect, errors: Diagnostic[], text: string): Dialect | null {
  const target = TARGETS.at(TARGETS.indexOf(dialect.target) + 1);
  if (target && errors.some(({ message }) => /\basm\b/.test(message)))
    return { ...dialect, target };
  if (dialect.standard === 'CL1.2') return { ...dialect, standard: 'CL2.0' };
  const called = errors
    .flatMap(({ message }) => UNDECLARED.exec(message)?.[1] ?? [])
    .filter((name) => new RegExp(`\\b${name}\\s*\\(`).test(text));
  const unknownFunctions = [...new Set([...dialect.unknownFunctions, ...called])];
  return unknownFunctions.length > dialect.unknownFunctions.length
    ? { ...dialect, unknownFunctions }
    : null;
}

function errorsIn(log: string, { lines }: Preprocessed): Diagnostic[] {
  return parseDiagnostics(log)
    .filter(({ severity }) => severity === 'error')
    .map((error) => {
      const place = error.file === '<stdin>' ? lines.at(Math.max(0, error.line - 2)) : undefined;
      return { ...error, file: place?.file ?? error.file, line: place?.line ?? error.line };
    });
}

/** Fails only without clang, with `NO_CLANG`. */
export async function parseProgram(request: ParseRequest): Promise<Parsed> {
  const { files, options, edits, macros = {}, signal } = request;
  const first = { standard: standardOf(request), target: TARGETS[0], unknownFunctions: [] };
  const sources = gatherSources(files, options, edits);
  const flat = await preprocess(sources, languageOf(first, request), macros, signal);
  if (!flat.succeeded) return { tree: null, diagnostics: parseDiagnostics(flat.log) };

  const { text, lines } = flat;
  let fewest: Diagnostic[] | undefined;
  for (let dialect: Dialect | null = first; dialect;) {
    const { head, body } = forClang(text, dialect);
    const { succeeded, output, log } = await runClang(
      [...languageOf(dialect, request), '-fsyntax-only', '-Xclang', '-ast-dump=json'],
      head + body,
      signal,
      // Nine tenths of a deep tree's text are indentation.
      (piece) => piece.replace(/\n */g, ''),
    );
    if (succeeded) {
      const declarations = declarationsFrom(JSON.parse(output) as ClangNode, text, head.length);
      const { unknownFunctions } = dialect;
      return { tree: { text, lines, declarations, unknownFunctions }, diagnostics: [] };
    }
    const errors = errorsIn(log, flat);
    if (!fewest || errors.length < fewest.length) fewest = errors;
    dialect = nextDialect(dialect, errors, text);
  }
  return { tree: null, diagnostics: fewest ?? [] };
}
