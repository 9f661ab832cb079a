import { inputError } from '../../base/errors.ts';
import type { MemoryRange, Operation } from '../plan/model.ts';
import { vectorLayout } from '../program/layout.ts';
import { encodeValue } from '../program/values.ts';
import { formatBytes } from '../../base/units.ts';
import { inField } from './field-error.ts';
import { kernelOperation, type StepContext } from './kernel-step.ts';
import type { CommandStep } from './schema.ts';

const LONGEST_DELAY_MS = 3_600_000;

function withDefaultName(step: CommandStep, context: StepContext): Operation {
  const { scope, memories, environment } = context;
  function part(key: string, text: string): { name: string; range: MemoryRange } {
    // Every chunk of a buffer goes by one name, so that statistics count them together.
    const name = text.split('[')[0].trim();
    return { name, range: inField(key, () => memories.slice(text, scope).range) };
  }

  if ('kernel' in step) return kernelOperation(step, context);
  if ('write' in step) return { type: 'write', ...part('write', step.write) };
  if ('read' in step) return { type: 'read', ...part('read', step.read) };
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
    if (from.range.bytes !== to.range.bytes) {
      throw inputError(
        `The source has ${formatBytes(from.range.bytes)}, and the target ${formatBytes(to.range.bytes)}.`,
        'Give both the same size, for example with a slice: "b[0:n]".',
      );
    }
    return { type: 'copy', name: `${from.name} → ${to.name}`, from: from.range, to: to.range };
  }
  if ('fill' in step) {
    const target = part('fill', step.fill);
    const memory = scope.memory(target.name);
    const layout = memory.kind === 'image' ? fillColourOf(memory.channelType) : memory.element;
    const value = inField('value', () => {
      const literal = scope.literal(step.value ?? 0);
      if (!environment.approximate) encodeValue(layout, literal);
      return literal;
    });
    return { type: 'fill', ...target, layout, value };
  }
  const delayMs = inField('delayMs', () => {
    const delay = scope.number(step.delayMs);
    if (delay >= 0 && delay <= LONGEST_DELAY_MS) return delay;
    throw inputError('The delay must be between 0 and an hour.');
  });
  const name = inField('user', () => scope.text(step.user));
  return { type: 'user', name, delayNs: Math.round(delayMs * 1e6), status: step.status ?? 0 };
}

function fillColourOf(channelType: string): ReturnType<typeof vectorLayout> {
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
