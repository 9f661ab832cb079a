import { expect, test } from 'vitest';
import { sketchType, type TypeSketch } from './struct-scan.ts';

function outline({ dimensions, fields }: TypeSketch): string {
  const members = fields.map(({ name, sketch }) => name + outline(sketch)).join(' ');
  return '[]'.repeat(dimensions) + (members && `{${members}}`);
}

const SOURCE = `
  int helper(int x) { if (x) { return 1; } return 0; }
  // typedef struct { int commented; } Body;
  typedef float Matrix[4][4];
  typedef struct Point { float x, y; } Point;
  typedef enum { A, B } Kind;
  typedef struct __attribute__((aligned(16))) {
    unsigned int id; Kind kind; Matrix pose;
    struct Point corners[N * 2];
    union { int whole; float fraction; };
    struct { char a; } inner;
  } Body;
  typedef Body Alias;
  typedef Loop Loop;`;

test.each([
  ['struct Point', '{x y}'],
  ['Alias', '{id kind pose[][] corners[]{x y} whole fraction inner{a}}'],
  ['Loop', ''],
  ['Unknown', ''],
])('sketches %s', (type, expected) => {
  expect(outline(sketchType(SOURCE, type))).toBe(expected);
});

const INNER = 'typedef struct { int n; long at; } Inner;';
const OUTER = 'typedef struct { int count; Inner items[2]; } Outer;';

test.each([
  [
    'in extern "C"',
    `#ifdef __cplusplus\nextern "C" {\n#endif\n${INNER}\n${OUTER}\n#ifdef __cplusplus\n}\n#endif`,
  ],
  ['in a namespace', `namespace shapes { ${INNER} ${OUTER} }`],
  ['after braces in literals', `void f(void) { printf("}}"); char c = '{'; } ${INNER} ${OUTER}`],
  [
    'after a brace that two arms open',
    `#if A\nvoid f(int a) {\n#else\nvoid f(void) {\n#endif\n}\n${INNER} ${OUTER}`,
  ],
  ['after an initialiser', `constant int table[2][1] = {{1}, {2}}; ${INNER} ${OUTER}`],
  [
    'where each arm defines it',
    `#if A\n${INNER.replace('long at;', '')}\n#else\n${INNER}\n#endif\n${OUTER}`,
  ],
  [
    'by a tag from inside another',
    `struct A { struct B { int n; long at; } b; }; typedef struct B Inner; ${OUTER}`,
  ],
])('finds a nested struct %s', (_, source) => {
  expect(outline(sketchType(source, 'Outer'))).toBe('{count items[]{n at}}');
});

test('does not follow a pointer', () => {
  const source = 'struct Node { global struct Node *next, *children[2]; int key; };';
  expect(outline(sketchType(source, 'struct Node'))).toBe('{next children[] key}');
});
