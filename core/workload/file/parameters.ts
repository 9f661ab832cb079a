import { inputError } from '../../base/errors.ts';
import { inField } from './field-error.ts';
import { WORKLOAD_LIMITS } from '../plan/limits.ts';
import type { WorkloadDocument } from './schema.ts';
import { Scope, type DeviceFacts } from './scope.ts';
import { suggest } from '../../base/suggest.ts';

/** Stops the evaluation of a parameter that needs one whose value is not yet known. */
class Needed extends Error {
  readonly parameter: string;

  constructor(parameter: string) {
    super();
    this.parameter = parameter;
  }
}

/** The outermost scope. Parameters may use each other in any order, as key order means nothing. */
export function resolveParameters(
  document: WorkloadDocument,
  device: DeviceFacts,
  overrides: Record<string, string> = {},
): { scope: Scope; parameters: Record<string, number> } {
  const written = new Map(Object.entries(document.parameters ?? {}));
  for (const [name, value] of Object.entries(overrides)) {
    if (!written.has(name)) {
      throw inputError(`The workload has no parameter "${name}".`, suggest(name, written.keys()));
    }
    if (value.trim() !== '') written.set(name, value);
  }

  const scope = new Scope();
  scope.defineDevice(device);
  for (const name of written.keys()) {
    scope.define(name, () => {
      throw new Needed(name);
    });
  }

  function settle(name: string, waiting: string[]): number {
    try {
      return inField('parameters', () =>
        inField(name, () => {
          if (waiting.includes(name) || waiting.length > WORKLOAD_LIMITS.nesting) {
            const chain = [...waiting, name].join(' → ');
            throw inputError(`Parameters depend on each other without end: ${chain}.`);
          }
          const value = scope.number(written.get(name) ?? 0);
          scope.define(name, value);
          return value;
        }),
      );
    } catch (error) {
      if (!(error instanceof Needed)) throw error;
      settle(error.parameter, [...waiting, name]);
      return settle(name, waiting);
    }
  }

  const parameters = Object.fromEntries(
    [...written.keys()].map((name) => [name, settle(name, [])]),
  );
  return { scope, parameters };
}
