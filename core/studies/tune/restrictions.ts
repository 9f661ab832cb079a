/** The conditions of `--where`, and of a workload's `tune.where`. */
import { ClscopeError, inputError } from '../../base/errors.ts';
import { suggest } from '../../base/suggest.ts';
import {
  namesIn,
  parseExpression,
  type Expression,
} from '../../workload/file/expression-syntax.ts';
import { evaluate } from '../../workload/file/expression.ts';
import { Scope, type DeviceFacts } from '../../workload/file/scope.ts';
import { asArithmetic, Macros } from '../../workload/form/macros.ts';
import type { Dimension } from './dimensions.ts';
import type { Point } from './search.ts';
import type { Uses } from './uses.ts';

const LOCAL_NAMES = ['local.x', 'local.y', 'local.z'];

interface Condition {
  text: string;
  expression: Expression;
  /** The last dimension on which it depends. It can be told once that has its value. */
  level: number;
  needsLocal: boolean;
}

export class Restrictions {
  /** Why a condition could not be worked out, the first time that happened. It then counts as false. */
  fault: ClscopeError | undefined;
  private readonly scope = new Scope();
  private readonly conditions: Condition[];
  private point: Point = [];

  constructor(
    texts: readonly string[],
    private readonly dimensions: readonly Dimension[],
    { parameters, options, source }: Pick<Uses, 'parameters' | 'options' | 'source'>,
    device: DeviceFacts,
  ) {
    const { scope } = this;
    scope.defineDevice(device);
    const plainOptions = options.replace(
      /\{([^{}]*)\}/g,
      (_, inner: string) => `(${inner.replace(/\s/g, '')})`,
    );
    const macros = new Macros(plainOptions, source, scope);
    for (const [name, text] of parameters) scope.define(name, () => scope.number(text));
    const levels = new Map(
      dimensions.flatMap((each, at) => this.define(each, at).map((name) => [name, at])),
    );

    this.conditions = texts.map((text) => {
      const expression = parseCondition(text);
      const unknown = namesIn(text).find((name) => !scope.hasNumber(name));
      if (unknown !== undefined) {
        throw inputError(
          `In "${text}", there is no parameter or macro "${unknown}".`,
          LOCAL_NAMES.includes(unknown)
            ? 'The local size can be named only where local sizes are tried.'
            : suggest(unknown, [...levels.keys(), ...parameters.keys()]),
        );
      }
      const names = new Set(namesIn(text));
      for (const name of names) {
        const written = parameters.get(name);
        const inner = written === undefined ? macros.namesUsedBy(name) : namesIn(written);
        if (!levels.has(name)) inner.forEach((each) => names.add(each));
      }
      const level = Math.max(-1, ...Array.from(names, (name) => levels.get(name) ?? -1));
      return { text, expression, level, needsLocal: LOCAL_NAMES.some((name) => names.has(name)) };
    });
  }

  get texts(): string[] {
    return this.conditions.map(({ text }) => text);
  }

  /** Whether it meets the conditions that its first `level + 1` dimensions are the first to decide. */
  holdAt(point: Point, level: number): boolean {
    this.point = point;
    return this.conditions.every((each) => each.level !== level || this.holds(each));
  }

  hold(point: Point): boolean {
    this.point = point;
    return this.conditions.every((each) => this.holds(each));
  }

  private holds({ expression, level, needsLocal }: Condition): boolean {
    // What the driver chooses is unknown, so it cannot be shown to meet a condition.
    if (needsLocal && this.dimensions[level].values[this.point[level]] === null) return false;
    try {
      return Boolean(evaluate(expression, this.scope));
    } catch (error) {
      if (!(error instanceof ClscopeError)) throw error;
      this.fault ??= error;
      return false;
    }
  }

  /** Gives the names by which a condition knows the dimension. */
  private define(dimension: Dimension, at: number): string[] {
    const { scope } = this;
    switch (dimension.kind) {
      case 'parameter':
        scope.define(dimension.name, () => dimension.values[this.point[at]]);
        return [dimension.name];
      case 'define':
        scope.define(dimension.name, () =>
          scope.number(asArithmetic(dimension.values[this.point[at]])),
        );
        return [dimension.name];
      case 'local':
        for (const [axis, name] of LOCAL_NAMES.entries())
          scope.define(name, () => dimension.values[this.point[at]]?.at(axis) ?? 1);
        return LOCAL_NAMES;
      case 'flag':
        return [];
    }
  }
}

function parseCondition(text: string): Expression {
  try {
    return parseExpression(text);
  } catch (error) {
    if (!(error instanceof ClscopeError)) throw error;
    throw inputError(
      error.message,
      'Write a condition as in C: "tile % width == 0 && tile <= 64".',
    );
  }
}
