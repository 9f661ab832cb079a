import fc from 'fast-check';
import { expect, test } from 'vitest';
import { outlineOf, underlyingType } from './outline.ts';
import { ReadOnlyFinder } from './read-only.ts';

/** Whether `p` is only read by a kernel with this body, after this text. */
function onlyReads(body: string, before = '', options = ''): boolean {
  const source = `${before}\nkernel void k(global float* out, global float *p, int i) {\n${body}\n}`;
  const outline = outlineOf(source, options);
  return !!outline && new ReadOnlyFinder(outline).onlyLoads('k', 1, 3);
}

test.each([
  ['out[i] = 1;'],
  ['if (i) { i--; } out[i] = p[i].x;', 'typedef struct { float list[4], x; } S;'],
  ['out[i] = p[i] * p[i + 1] - (p[0]) / sqrt(p[2]);'],
  ['out[i] += *p + *(p + i) + 2 * *(global int*)p;'],
  ['out[(int)p[0]] = i & p[1];'],
  ['if (p[i] == 0 || p[i] >= 1) return; if (p) out[0] = p[0].x;'],
  ['global float *q = (global float *)((global char *)p + i);; out[i] = q[i];'],
  ['global float* restrict q; q = &p[i]; p += 4; for (; i--; q++) out[i] = *q + *p++;'],
  ['vstore4(vload4(i, p) + vload4(0, &p[4]), i, out);'],
  ['local float t[8]; async_work_group_copy(t, p + i, 8, 0);'],
  ['// p[i] = 1;\n/* p[i] = 2; */ printf("p[i] = %f", p[i]);'],
  ['out[i] = at(p, i);', 'float at(global float* a, int i) { return a[i]; }'],
  ['out[i] = p[AT(i, 1)] * SCALE;', '#define AT(x, y) ((y) * 8 + (x))', '-DSCALE=2'],
  ['#if A\nout[i] = p[i];\n#else\nout[i] = -p[i];\n#endif'],
])('only reads: %s', (...given) => {
  expect(onlyReads(...(given as [string]))).toBe(true);
});

test.each([
  ['p[i] = 1;'],
  ['p[i] += 1;'],
  ['p[i] <<= 1;'],
  ['p[i]++;'],
  ['--p[i];'],
  ['++*p;'],
  ['(*p)++;'],
  ['((p[i])) = 1;'],
  ['*p = 1;'],
  ['*p++ = 1;'],
  ['*++p = 1;'],
  ['if (i) *p = 1;'],
  ['if (i) ; else *p = 1;'],
  ['*(p + i) = 1;'],
  ['*(i + p) = 1;'],
  ['*(global int*)p = 1;'],
  ['((global float4*)p)[i].x = 1;'],
  ['p->x = 1;'],
  ['i[p] = 1;'],
  ['(i ? out : p)[0] = 1;'],
  ['*(i++, p) = 1;'],
  ['global float* q = p; q[i] = 1;'],
  ['global float* q; q = i ? out : p + 1; *q = 1;'],
  ['global float* q; *(q = p) = 1;'],
  ['global float* q; global float* r; r = q = p; *r = 1;'],
  ['global float* q; global float* r = (q = p); *r = 1;'],
  ['global float* q = out; for (;;) { *q = 1; q = p; }'],
  ['out = p; out[0] = 1;'],
  ['global float* q = &p[i]; *q = 1;'],
  ['global float* q = (global float*)&(p[i]); *q = 1;'],
  ['global float** q = &p; **q = 1;'],
  ['global float* both[] = {p, out}; both[0][0] = 1;'],
  ['global float* both[] = {out, p}; both[1][0] = 1;'],
  ['S s; s.q = p; *s.q = 1;'],
  ['ulong a = (ulong)p; *(global float*)a = 1;'],
  ['kept = p; change();'],
  ['atomic_inc(p);'],
  ['atomic_add(&p[i], 1);'],
  ['vstore4(0, i, p);'],
  ['sincos(1.f, p + i);'],
  ['local float t[8]; async_work_group_copy(p, t, 8, 0);'],
  ['set(1, p);', 'void set(float v, global float* a) { *a = v; }'],
  ['*same(p) = 1;', 'global float* same(global float* a) { return a; }'],
  ['*first(p) = 1;', 'global float* first(global float* a) { return &a[0]; }'],
  ['clear(p[i].list);', 'typedef struct { float list[4]; } S;'],
  ['clear(p[i]);', 'typedef float row[4];'],
  ['clear(p[i]);', 'typedef struct { float x; } row[4];'],
  ['clear(((global float (*)[4])p)[i]);'],
  ['SET(1);', '#define SET(v) p[i] = v'],
  ['SET(1);', '#define SET(v) CELL = v\n#define CELL p[i]'],
  ['BUMP(p[i]);', '#define BUMP(v) v++'],
  ['SAME(p[i], 0) = 1;', '#define SAME(v, w) v'],
  ['p[i] BECOMES 1;', '', '-D BECOMES=='],
  ['TARGET = 1;', '', '-DTARGET=p[i]'],
  ['JOIN(p, )[i] = 1;', '#define JOIN(a, b) a##b'],
  ['#if A\nout[i] = p[i];\n#else\np[i] = 1;\n#endif'],
  ['p[i]\n#if A\n= 1\n#endif\n;'],
  ['p[i] \\\n= 1;'],
  ['out[i] = p[i]; MORE;', '#include "more.h"'],
  ['asm("st %0" : "=m"(p[i]));'],
])('may store: %s', (...given) => {
  expect(onlyReads(...(given as [string]))).toBe(false);
});

test('every definition of a kernel must agree', () => {
  const other = 'kernel void k(global float* out, global float* p, int i) { *p = 1; }';
  expect(onlyReads('out[i] = p[i];', `#if A\n${other}\n#else`)).toBe(false);
});

test('any tokens get an answer', () => {
  const words = [...'()[]{};,*&=#p\n', 'q', '++', '->', '.', 'return', 'float', 'if', 'k'];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...words), { maxLength: 9 }), (body) => {
      // A brace that ends the kernel leaves the store outside it.
      fc.pre(!/}.*{/s.test(body.join('')));
      expect(onlyReads(`${body.join(' ')}\n; p[0] = 1;`)).toBe(false);
    }),
    { seed: 3, numRuns: 20_000 },
  );
});

test.each([
  ['typedef float real;', 'float'],
  ['typedef unsigned int word; typedef word real;', 'unsigned int'],
  ['#if A\ntypedef float real;\n#else\ntypedef double real;\n#endif', 'real'],
  ['#define float double\ntypedef float real;', 'real'],
])('after %j, real is %s', (source, type) => {
  expect(underlyingType(outlineOf(source, '')!, 'real')).toBe(type);
});
