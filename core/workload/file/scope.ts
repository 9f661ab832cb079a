import type { DeviceInfo } from '../device/model.ts';
import { inputError } from '../../base/errors.ts';
import type { MemorySpec, Operation } from '../plan/model.ts';
import type { Literal } from '../program/model.ts';
import { parseExpression, type Expression } from './expression-syntax.ts';
import { evaluate, type Names } from './expression.ts';
import { inField } from './field-error.ts';
import type { Quantity, Sizes, WrittenValue } from './schema.ts';
import { parseRange, productOf } from './sizes.ts';
import { suggest } from '../../base/suggest.ts';

export type DeviceFacts = Pick<
  DeviceInfo,
  | 'type'
  | 'computeUnits'
  | 'maxWorkGroupSize'
  | 'maxWorkItemSizes'
  | 'localMemoryBytes'
  | 'globalMemoryBytes'
  | 'maxAllocationBytes'
>;

/** Text that the value encoder takes as it is: 64-bit integers, hexadecimal, inf and nan. */
const VERBATIM = /^[+-]?(\d{16,}|0x[\da-f]+|inf(inity)?|nan)$/i;
const TYPED_RANGE = /^[\d.eKMG ]+([,x×][\d.eKMG ]+)+$/i;

export function elementCount(memory: MemorySpec): number {
  return memory.kind === 'image' ? productOf(memory.size) : memory.bytes / memory.element.bytes;
}

/** The names that one place in a workload can use: numbers, and memory objects. */
export class Scope implements Names {
  private readonly numbers = new Map<string, number | (() => number)>();
  private readonly memories = new Map<string, MemorySpec>();
  private readonly parent: Scope | null;
  private readonly depth: number;
  private readonly operations = new Map<object, Operation>();
  private readonly shared: { parsed: Map<string, Expression>; innermostUsed: Scope };

  constructor(parent: Scope | null = null) {
    this.parent = parent;
    this.depth = parent ? parent.depth + 1 : 0;
    this.shared = parent?.shared ?? { parsed: new Map(), innermostUsed: this };
  }

  /** Works a step out once for as long as the names that it uses keep their values. */
  operationOf(step: object, workOut: () => Operation): Operation {
    const known = this.find(step, (scope) => scope.operations);
    if (known) return known;
    this.shared.innermostUsed = this.outermost();
    const operation = workOut();
    this.shared.innermostUsed.operations.set(step, operation);
    return operation;
  }

  /** A function is called at each use. */
  define(name: string, value: number | (() => number)): void {
    this.numbers.set(name, value);
    if (this.operations.size > 0) this.operations.clear();
  }

  defineDevice(device: DeviceFacts): void {
    this.define('device.gpu', Number(device.type === 'gpu'));
    for (const fact of [
      'computeUnits',
      'maxWorkGroupSize',
      'localMemoryBytes',
      'globalMemoryBytes',
      'maxAllocationBytes',
    ] as const) {
      this.define(`device.${fact}`, device[fact]);
    }
  }

  defineMemory(name: string, memory: MemorySpec): void {
    this.memories.set(name, memory);
  }

  hasNumber(name: string): boolean {
    return this.find(name, (scope) => scope.numbers) !== undefined;
  }

  findMemory(name: string): MemorySpec | undefined {
    return this.find(name, (scope) => scope.memories);
  }

  memory(name: string): MemorySpec {
    const memory = this.findMemory(name);
    if (memory) return memory;
    const hint = suggest(
      name,
      this.names((scope) => scope.memories),
    );
    throw inputError(`There is no buffer or image "${name}".`, hint ?? 'Add it to "buffers".');
  }

  valueOf(name: string): number {
    const value = this.find(name, (scope) => scope.numbers);
    if (value !== undefined) return typeof value === 'number' ? value : value();
    if (this.findMemory(name)) {
      throw inputError(`"${name}" is a buffer, and a number is needed.`, `Try count(${name}).`);
    }
    const known = this.names((scope) => scope.numbers);
    if (known.length === 0) throw inputError(`"${name}" is neither a number nor a parameter.`);
    throw inputError(`There is no parameter "${name}".`, suggest(name, known));
  }

  countOf(memory: string): number {
    return elementCount(this.memory(memory));
  }

  number(quantity: Quantity): number {
    if (typeof quantity === 'number') return quantity;
    const expression = this.shared.parsed.get(quantity) ?? parseExpression(quantity);
    this.shared.parsed.set(quantity, expression);
    const value = evaluate(expression, this);
    if (!Number.isFinite(value)) throw inputError(`"${quantity}" gives ${value}.`);
    return value;
  }

  whole(quantity: Quantity, least: number): number {
    const value = this.number(quantity);
    const subject =
      typeof quantity === 'number' ? `${value}` : `"${quantity}" gives ${value}, which`;
    if (!Number.isInteger(value)) {
      throw inputError(`${subject} is not a whole number.`, 'Round it with floor() or ceil().');
    }
    if (value < least) throw inputError(`${subject} is less than ${least}.`);
    if (value > Number.MAX_SAFE_INTEGER) throw inputError(`${subject} is too large.`);
    return value;
  }

  sizes(sizes: Sizes, least: number): number[] {
    if (typeof sizes === 'string' && TYPED_RANGE.test(sizes)) return parseRange(sizes, least);
    if (!Array.isArray(sizes)) return [this.whole(sizes, least)];
    return sizes.map((size, index) => inField(index, () => this.whole(size, least)));
  }

  /** Replaces each `{arithmetic}` by its value; `{{` and `}}` stand for braces. */
  text(template: string): string {
    return template.replace(/\{\{|\}\}|\{([^{}]*)\}/g, (braces, inner?: string) =>
      inner === undefined ? braces[0] : String(this.number(inner)),
    );
  }

  literal(value: WrittenValue): Literal {
    if (value === null) throw inputError('Expected a value, and found null.');
    if (typeof value === 'string') return VERBATIM.test(value) ? value : this.number(value);
    if (typeof value !== 'object') return Number(value);
    if (Array.isArray(value)) {
      return value.map((item, index) => inField(index, () => this.literal(item)));
    }
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, inField(key, () => this.literal(item))]),
    );
  }

  private outermost(): Scope {
    return this.parent?.outermost() ?? this;
  }

  private find<Key, T>(name: Key, table: (scope: Scope) => Map<Key, T>): T | undefined {
    const found = table(this).get(name);
    if (found === undefined) return this.parent?.find(name, table);
    if (this.depth > this.shared.innermostUsed.depth) this.shared.innermostUsed = this;
    return found;
  }

  private names(table: (scope: Scope) => Map<string, unknown>): string[] {
    return [...(this.parent?.names(table) ?? []), ...table(this).keys()];
  }
}
