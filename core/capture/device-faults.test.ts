import { expect, test } from 'vitest';
import { COMMAND_STATUSES, NONE } from '../trace/model.ts';
import { assemble } from './testing/make-capture.ts';

/** Commands of these types, all of which the driver reports as failed. */
function fatesOf(types: string[], platform = 'NVIDIA CUDA') {
  const { commands, warnings } = assemble(
    types.map((type, at) => ({
      type,
      at,
      seenAt: 900,
      status: -5,
      queue: type === 'user' ? NONE : 0,
    })),
    { platform },
  );
  const statuses = Array.from(commands.status, (code) => COMMAND_STATUSES[code]).join(' ');
  return [statuses, warnings.some(({ code }) => code === 'fate-unknown')];
}

test('after a fault on NVIDIA, only a lone kernel is known to have failed', () => {
  expect(fatesOf(['write', 'kernel', 'read'])).toEqual(['unfinished failed unfinished', true]);
  expect(fatesOf(['kernel', 'kernel'])).toEqual(['unfinished unfinished', true]);
  expect(fatesOf(['write'])).toEqual(['failed', false]);
});

test('other drivers, and failures behind a user event, are believed', () => {
  expect(fatesOf(['write', 'kernel'], 'Intel(R) OpenCL')).toEqual(['failed failed', false]);
  expect(fatesOf(['user', 'write', 'kernel'])).toEqual(['failed failed failed', false]);
});
