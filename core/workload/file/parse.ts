import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  parseTree,
  printParseErrorCode,
  type Node,
  type ParseError,
} from 'jsonc-parser';
import { fileName } from '../../base/paths.ts';
import { ClscopeError, type Diagnostic } from '../../base/errors.ts';
import { formatBytes } from '../../base/units.ts';
import { FieldError, formatFieldPath, type FieldProblem } from './field-error.ts';
import { WORKLOAD_LIMITS } from '../plan/limits.ts';
import { checkAgainst } from './schema-problems.ts';
import { WORKLOAD_VERSION, workloadSchema, type WorkloadDocument } from './schema.ts';

export interface WorkloadFile {
  /** Absolute. */
  path: string;
  /** Null for a workload that was generated from a form. */
  text: string | null;
  document: WorkloadDocument;
}

interface Fault {
  offset: number;
  message: string;
  hint?: string;
}

const MOST_REPORTED = 20;

const SYNTAX_MESSAGES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: 'Names and text need double quotes.',
  InvalidNumberFormat: 'This is not a number.',
  PropertyNameExpected: 'Expected the name of a field, in double quotes.',
  ValueExpected: 'Expected a value.',
  ColonExpected: 'Expected ":".',
  CommaExpected: 'A comma is missing before this.',
  CloseBraceExpected: 'A "}" is missing.',
  CloseBracketExpected: 'A "]" is missing.',
  EndOfFileExpected: 'Expected the end of the file.',
  UnexpectedEndOfComment: 'This comment never ends.',
  UnexpectedEndOfString: 'This text lacks its closing quote.',
  InvalidEscapeCharacter: 'A backslash in text must be doubled.',
};

function failure(file: string, text: string, faults: Fault[]): ClscopeError {
  const diagnostics = faults
    .slice(0, MOST_REPORTED)
    .map(({ offset, message, hint }): Diagnostic => {
      const lines = text.slice(0, offset).split('\n');
      const column = lines[lines.length - 1].length + 1;
      const words = hint ? `${message} ${hint}` : message;
      return { file, line: lines.length, column, severity: 'error', message: words };
    });
  const [{ line, column }] = diagnostics;
  const message = `${fileName(file)}:${line}:${column}: ${faults[0].message}`;
  return new ClscopeError({ kind: 'input', message, hint: faults[0].hint, diagnostics });
}

function locate(root: Node | undefined, { path, inKey, message, hint }: FieldProblem): Fault {
  let node: Node | undefined;
  for (let depth = path.length; root && !node; depth--) {
    node = findNodeAtLocation(root, path.slice(0, depth));
  }
  const field = path.length > 0 ? `${formatFieldPath(path)}: ` : '';
  return { offset: (inKey ? node?.parent : node)?.offset ?? 0, message: field + message, hint };
}

/** The parser recurses, so depth is measured first. */
function excessiveNesting(text: string): Fault[] {
  const scanner = createScanner(text, true);
  let depth = 0;
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const offset = scanner.getTokenOffset();
    if (text[offset] === '{' || text[offset] === '[') depth++;
    if (depth > 0 && (text[offset] === '}' || text[offset] === ']')) depth--;
    if (depth > WORKLOAD_LIMITS.nesting) {
      return [{ offset, message: `A workload may nest at most ${WORKLOAD_LIMITS.nesting} deep.` }];
    }
  }
  return [];
}

function repeatedKeys(node: Node): Fault[] {
  const children = node.children ?? [];
  if (node.type !== 'object') return children.flatMap(repeatedKeys);
  const seen = new Set<unknown>();
  return children.flatMap((property) => {
    const key: unknown = property.children?.[0].value;
    const message = `The field "${String(key)}" is given twice.`;
    if (seen.has(key)) return [{ offset: property.offset, message }];
    seen.add(key);
    return repeatedKeys(property);
  });
}

function foreignFile(value: unknown): FieldProblem | null {
  if (typeof value !== 'object' || value === null) return null;
  if ('traceEvents' in value || ('format' in value && value.format === 'clscope-trace')) {
    const hint = 'Open it in the app, or with "clscope report".';
    return { path: [], message: 'This is a trace, not a workload.', hint };
  }
  if ('version' in value && typeof value.version === 'number' && value.version > WORKLOAD_VERSION) {
    const message = `This workload has version ${value.version}, and this clscope reads up to version ${WORKLOAD_VERSION}.`;
    return { path: ['version'], message, hint: 'Update clscope.' };
  }
  return null;
}

/** Checks the form of a workload file. What it throws holds a diagnostic for each fault. */
export function parseWorkload(text: string, path: string): WorkloadFile {
  function refuse(faults: Fault[]): void {
    if (faults.length > 0) throw failure(path, text, faults);
  }
  if (text.length > WORKLOAD_LIMITS.characters) {
    const message = `A workload file may hold at most ${formatBytes(WORKLOAD_LIMITS.characters)}.`;
    refuse([{ offset: 0, message, hint: 'Use loops, and keep data in files of its own.' }]);
  }
  refuse(excessiveNesting(text));

  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  // Later syntax errors mostly follow from the first.
  refuse(
    errors.slice(0, 1).map(({ offset, error }) => ({
      offset,
      message: SYNTAX_MESSAGES[printParseErrorCode(error)] ?? 'This is not valid JSON.',
    })),
  );

  const value: unknown = root && getNodeValue(root);
  const foreign = foreignFile(value);
  if (foreign) refuse([locate(root, foreign)]);
  if (root) refuse(repeatedKeys(root));

  const checked = checkAgainst(workloadSchema, value);
  if (!checked.problems) return { path, text, document: checked.value };
  const problems = checked.problems.slice(0, MOST_REPORTED);
  throw failure(
    path,
    text,
    problems.map((problem) => locate(root, problem)),
  );
}

/** Runs `work`, and gives a fault in a field its line in the file, or its name in the form. */
export function inFile<T>({ path, text }: WorkloadFile, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof FieldError)) throw error;
    const { failure: cause, path: field } = error;
    if (text !== null) {
      const located = failure(path, text, [locate(parseTree(text), { ...cause, path: field })]);
      throw new ClscopeError({ ...located.failure, kind: cause.kind });
    }
    const holder = field.findIndex(
      (key) => key === 'buffers' || key === 'images' || key === 'args',
    );
    const argument = holder < 0 ? undefined : field.at(holder + 1);
    const message = argument ? `Argument ${argument}: ${cause.message}` : cause.message;
    throw new ClscopeError({ ...cause, message });
  }
}
