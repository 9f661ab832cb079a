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
