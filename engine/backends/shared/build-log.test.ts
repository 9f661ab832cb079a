import { expect, test } from 'vitest';
import { parseDiagnostics } from '#system/diagnostics.ts';
import { parseResources } from './build-log.ts';

test.each([
  'error: /my files/a.cl:3:10: bad',
  'error: /my files/inc/.././a.cl:3:10: bad',
  'error: /my files/a.cl:3:10 <Spelling=/my files/b.h:1:2>: bad',
  '/my files/a.cl:3:10: fatal error: bad\n  a[0] = x;\n         ^',
])('reads %j', (log) => {
  expect(parseDiagnostics(log)).toMatchObject([
    { file: '/my files/a.cl', line: 3, column: 10, severity: 'error', message: 'bad' },
  ]);
});

test('gives each kernel its own registers and spills', () => {
  const section = (name: string, spills: number, registers: number) => `
ptxas info    : Compiling entry function '${name}' for 'sm_90'
ptxas info    : Function properties for ${name}
ptxas         .     0 bytes stack frame, ${spills} bytes spill stores, 4 bytes spill loads
ptxas info    : Used ${registers} registers`;
  const log = section('add4', 16, 255) + section('add', 0, 12);
  expect(parseResources(log, 'add')).toMatchObject({ registers: 12, spillBytes: 0 });
  expect(parseResources(log, 'add4')).toMatchObject({ registers: 255, spillBytes: 16 });
  expect(parseResources(log, 'other')).toMatchObject({ registers: null, spillBytes: null });
});
