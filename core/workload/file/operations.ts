import { inputError } from '../../base/errors.ts';
import type { MemoryRange, Operation } from '../plan/model.ts';
import { vectorLayout } from '../program/layout.ts';
import { encodeValue } from '../program/values.ts';
import { formatBytes } from '../../base/units.ts';
import { inField } from './field-error.ts';
import { kernelOperation, rawBytes, type StepContext } from './kernel-step.ts';
import type { CommandStep, Quantity } from './schema.ts';
import type { Scope } from './scope.ts';

const LONGEST_DELAY_MS = 3_600_000;

export function delayOf(milliseconds: Quantity, scope: Scope): number {
  const delay = scope.number(milliseconds);
  if (delay >= 0 && delay <= LONGEST_DELAY_MS) return Math.round(delay * 1e6);
  throw inputError('The delay must be between 0 and an hour.');
}

function requireSameSize(from: MemoryRange, to: MemoryRange): void {
  if (from.bytes === to.bytes) return;
  throw inputError(
    `The source has ${formatBytes(from.bytes)}, and the target ${formatBytes(to.bytes)}.`,
    'Give both the same size, for example with a slice: "b[0:n]".',
  );
}

function withDefaultName(step: CommandStep, context: StepContext): Operation {
  const { scope, memories, environment } = context;
  function part(key: string, text: string): { name: string; range: MemoryRange } {
    // Every chunk of a buffer goes by one name, so that statistics count them together.
    const name = text.split('[')[0].trim();
    return { name, range: inField(key, () => memories.slice(text, scope).range) };
  }

  function transfer(type: 'write' | 'read', text: string, hostText?: string): Operation {
    const device = part(type, text);
    if (hostText === undefined) return { type, ...device };
    const key = type === 'write' ? 'from' : 'into';
    const host = inField(key, () => memories.slice(hostText, scope, 'host').range);
    if (type === 'write') requireSameSize(host, device.range);
    else requireSameSize(device.range, host);
    return { type, ...device, host };
  }

  if ('kernel' in step) return kernelOperation(step, context);
  if ('write' in step) return transfer('write', step.write, step.from);
  if ('read' in step) return transfer('read', step.read, step.into);
  if ('map' in step) {
    return { type: 'map', ...part('map', step.map), access: step.access ?? 'read-write' };
  }
  if ('unmap' in step) return { type: 'unmap', ...part('unmap', step.unmap), access: 'read-write' };
  if ('marker' in step) {
    return { type: 'marker', name: inField('marker', () => scope.text(step.marker)) };
  }
  if ('barrier' in step) {
    return { type: 'barrier', name: inField('barrier', () => scope.text(step.barrier)) };
  }
  if ('copy' in step) {
    const [from, to] = [part('copy', step.copy), part('to', step.to)];
    requireSameSize(from.range, to.range);
    return { type: 'copy', name: `${from.name} → ${to.name}`, from: from.range, to: to.range };
  }
  if ('fill' in step) {
    const target = part('fill', step.fill);
    const memory = scope.memory(target.name);
    const { value: written } = step;
    if (
      memory.kind !== 'image' &&
      written instanceof Object &&
      Object.keys(written).join() === 'hex' &&
      'hex' in written
    ) {
      const { layout, value } = inField('value', () => rawBytes(written.hex));
      return { type: 'fill', ...target, layout, value };
    }
    const layout = memory.kind === 'image' ? fillColourOf(memory.channelType) : memory.element;
    const value = inField('value', () => {
      const literal = scope.literal(step.value ?? 0);
      if (!environment.approximate) encodeValue(layout, literal);
      return literal;
    });
    return { type: 'fill', ...target, layout, value };
  }
  const delayNs = inField('delayMs', () => delayOf(step.delayMs, scope));
  const name = inField('user', () => scope.text(step.user));
  return { type: 'user', name, delayNs, status: step.status ?? 0 };
}

export function fillColourOf(channelType: string): ReturnType<typeof vectorLayout> {
  if (channelType.startsWith('signed')) return vectorLayout('int', 4);
  return vectorLayout(channelType.startsWith('unsigned') ? 'uint' : 'float', 4);
}

export function operationOf(step: CommandStep, context: StepContext): Operation {
  const operation = withDefaultName(step, context);
  const name = 'name' in step ? step.name : undefined;
  if (name !== undefined) operation.name = inField('name', () => context.scope.text(name));
  return operation;
}

/** Equal for operations that do the same. A layout counts by its name, which is much shorter. */
export function keyOf(operation: Operation): string {
  if (operation.type !== 'kernel') return JSON.stringify(operation);
  const args = operation.args.map((arg) =>
    arg.kind === 'value' ? [arg.layout.name, arg.value] : arg,
  );
  return JSON.stringify({ ...operation, args });
}
