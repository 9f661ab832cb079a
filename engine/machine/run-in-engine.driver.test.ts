import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../cli/testing/run-cli.ts';
import { runInEngine } from './run-in-engine.ts';

function requestFor(source: string) {
  const path = join(scratchFolder(), 'k.cl');
  writeFileSync(path, source);
  return { device: 'Portable', target: { path } };
}

test('a compiler that crashes is not taken for a kernel that does', async () => {
  const request = requestFor('#pragma clang __debug crash\nkernel void k() {}');
  const { outcome } = runInEngine('inspect', request, () => undefined);
  expect(await outcome).toMatchObject({
    failure: { kind: 'crash', message: expect.stringMatching(/compiler broke down/) },
  });
});

test('a handler that throws ends the job with its error', async () => {
  const { outcome } = runInEngine(
    'run',
    requestFor('kernel void k(global volatile int* a) { for (;;) a[0]++; }'),
    () => {
      throw new Error('no room');
    },
  );
  expect(await outcome).toMatchObject({ failure: { message: 'no room' } });
});
