import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { withOptionsFor } from '#core/workload/program/missing.ts';
import { findMissing } from './nearby.ts';

const root = mkdtempSync(join(tmpdir(), 'clscope größe '));
afterAll(() => rmSync(root, { recursive: true }));
for (const [name, text] of Object.entries({
  'outside.h': '',
  'repo/.git/HEAD': '',
  'repo/app/host.c': '#define TILE RD_TILE\r\n#define TILE 32\r\n#define CELLS 4 * TILE\r\n',
  'repo/app/Makefile': 'FLAGS = -Dreal_t=double',
  'repo/app/main.h': '',
  'repo/other/main.h': '#define DEPTH 3',
  'repo/my headers/util/vec.h': '',
})) {
  mkdirSync(dirname(join(root, name)), { recursive: true });
  writeFileSync(join(root, name), text);
}
mkdirSync(join(root, 'repo/app/kernels'));
const file = join(root, 'repo/app/kernels/k.cl');

test.each([
  [["use of undeclared identifier 'TILE'"], '-D TILE=32'],
  [
    ["use of undeclared identifier 'CELLS'", 'identifier "DEPTH" is undefined'],
    '-D CELLS=16 -D DEPTH=16',
  ],
  [
    ["unknown type name 'real_t'", "use of undeclared identifier 'FPTYPE'"],
    '-D real_t=double -D FPTYPE=float',
  ],
  [["'./main.h' file not found", "use of undeclared identifier 'TILE'"], '-I ..'],
  [["'util/vec.h' file not found"], '-I "../../my headers"'],
  [["'outside.h' file not found"], ''],
  [["use of undeclared identifier 'idx'", "unknown type name 'flaot'; did you mean 'float'?"], ''],
  [["use of undeclared identifier 'TILES'; did you mean 'TILE'?"], ''],
  [["use of undeclared identifier 'CLK_ENQUEUE_FLAGS_NO_WAIT'"], ''],
])('%j is mended by "%s"', (messages, options) => {
  const errors = messages.map((message) => ({
    file,
    line: 1,
    column: 1,
    severity: 'error' as const,
    message,
  }));
  expect(withOptionsFor('', findMissing(file, errors))).toBe(options);
});
