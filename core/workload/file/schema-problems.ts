/** Puts zod's findings into words. For a union, only the alternative that was meant is reported. */
import type { z } from 'zod';
import type { FieldPath, FieldProblem } from './field-error.ts';
import { suggest } from '../../base/suggest.ts';

type Issue = z.core.$ZodIssue;

const KINDS: Record<string, string> = {
  string: 'text',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};

function kindName(kind: string): string {
  return KINDS[kind] ?? `a ${kind}`;
}

/** Zod's issues do not hold an object's legal keys, so they travel as the issue's message. */
function listKnownKeys(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'unrecognized_keys') return undefined;
  return Object.keys((issue.inst as z.ZodObject).shape).join(' ');
}

/** The kinds of value that an alternative wanted, if the value was of none of them. */
function kindsWanted(issues: Issue[]): string[] | null {
  const [issue] = issues;
  if (issue.path.length > 0) return null;
  if (issue.code === 'invalid_type') return [kindName(issue.expected)];
  if (issue.code === 'invalid_value' && typeof issue.input !== 'string') return ['a keyword'];
  if (issue.code !== 'invalid_union') return null;
  const inner = issue.errors.map(kindsWanted);
  return inner.every((kinds) => kinds !== null) ? inner.flat() : null;
}

function unknownKeys(issues: Issue[]): { keys: string[]; known: string[] } {
  for (const issue of issues) {
    if (issue.code === 'unrecognized_keys' && issue.path.length === 0) {
      return { keys: issue.keys, known: issue.message.split(' ') };
    }
  }
  return { keys: [], known: [] };
}

function isMissing(issue: Issue): boolean {
  return issue.input === undefined && issue.path.length > 0;
}

function unionProblems(alternatives: Issue[][], path: FieldPath): FieldProblem[] {
  const fitting = alternatives.filter((issues) => !kindsWanted(issues));
  if (fitting.length === 0) {
    const kinds = new Set(alternatives.flatMap((issues) => kindsWanted(issues) ?? []));
    return [{ path, message: `Expected ${[...kinds].join(', or ')}.` }];
  }
  // An object's first field tells which alternative it is: "kernel", "write", "repeat"…
  const lacking = fitting.map((issues) => (isMissing(issues[0]) ? String(issues[0].path[0]) : ''));
  const strays = (issues: Issue[]) => unknownKeys(issues).keys.length;
  const withoutStrays = fitting.filter((issues) => strays(issues) === 0);
  const meant = fitting.filter((issues, index) =>
    strays(issues) > 0
      ? lacking[index] !== unknownKeys(issues).known[0]
      : lacking[index] === '' || withoutStrays.length === 1,
  );
  if (meant.length > 0) return problemsOf(meant.sort((a, b) => strays(a) - strays(b))[0], path);
  const known = fitting.flatMap((issues) => unknownKeys(issues).known);
  const stray = unknownKeys(fitting[0]).keys.find((key) => !known.includes(key));
  if (stray === undefined) {
    return [{ path, message: `One of these fields is needed: ${lacking.join(', ')}.` }];
  }
  const message = `There is no field "${stray}" here.`;
  return [{ path: [...path, stray], inKey: true, message, hint: suggest(stray, lacking) }];
}

function problemsOf(issues: Issue[], parent: FieldPath): FieldProblem[] {
  // A misspelt field is also a missing one, and the misspelling says more.
  const strayFirst = issues.toSorted((a, b) => Number(isMissing(a)) - Number(isMissing(b)));
  return strayFirst.flatMap((issue): FieldProblem[] => {
    const path = [...parent, ...(issue.path as FieldPath)];
    if (isMissing(issue)) {
      return [{ path: path.slice(0, -1), message: `The field "${path.at(-1)}" is missing.` }];
    }
    switch (issue.code) {
      case 'invalid_union':
        return unionProblems(issue.errors, path);
      case 'unrecognized_keys':
        return issue.keys.map((key) => ({
          path: [...path, key],
          inKey: true,
          message: `There is no field "${key}" here.`,
          hint: suggest(key, issue.message.split(' ')),
        }));
      case 'invalid_key':
        return [{ path, inKey: true, message: issue.issues[0].message }];
      case 'invalid_type':
        return [{ path, message: `Expected ${kindName(issue.expected)}.` }];
      case 'invalid_value': {
        if (typeof issue.values[0] === 'number')
          return [{ path, message: `Expected the number ${issue.values[0]}.` }];
        const given = typeof issue.input === 'string' ? issue.input : '';
        const hint = suggest(given, issue.values.map(String));
        return [{ path, message: `${JSON.stringify(issue.input)} is not allowed here.`, hint }];
      }
      default:
        return [{ path, message: issue.message.replace(/\.?$/, '.') }];
    }
  });
}

export function checkAgainst<T>(
  schema: z.ZodType<T>,
  input: unknown,
): { value: T; problems?: undefined } | { problems: FieldProblem[] } {
  const result = schema.safeParse(input, { reportInput: true, error: listKnownKeys });
  return result.success
    ? { value: result.data }
    : { problems: problemsOf(result.error.issues, []) };
}
