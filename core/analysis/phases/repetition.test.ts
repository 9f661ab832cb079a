import { expect, test } from 'vitest';
import { makeTrace } from '../../trace/testing/make-trace.ts';
import { findIterations } from './iterations.ts';

const TYPES = { '^': 'write', v: 'read', '#': 'fill', '.': 'marker' };

/** `^` is an upload, `v` a download, `#` a fill, `.` a marker, and a capital a kernel. */
function cut(text: string): string {
  const letters = [...text.replace(/[^v^#.A-Z]/g, '')];
  const commands = letters.map((name, at) => ({
    name: TYPES[name] ? `buffer ${at}` : name,
    type: TYPES[name] ?? 'kernel',
    start: at * 10,
    end: at * 10 + 10,
  }));
  const rows = [...(findIterations(makeTrace({ commands }))?.firstRows ?? [])];
  return [...letters, ''].map((letter, row) => (rows.includes(row) ? '|' : '') + letter).join('');
}

test.each([
  ['one kernel', '^|A|A|A|A|v'],
  ['chunks', '|^Av|^Av|^Av|'],
  ['uploads before the loop', '^^|^Av|^Av|^Av|^Av|'],
  ['three planes through two filters', '|^^^AAABBBvvv|^^^AAABBBvvv|^^^AAABBBvvv|'],
  ['a kernel that comes twice', '^^S|ABAC|ABAC|ABAC|ABAC|v'],
  ['no symbol that comes once', '|ABABB|ABABB|ABABB|ABABB|ABABB|'],
  ['an inner loop of fixed length', '^|SABABABv|SABABABv|SABABABv|'],
  ['an inner loop of any length', '|^ABABABv|^ABv|^ABABv|^ABABABABv|^ABABv|'],
  ['a first turn that does more', '|A#Bv|ABv|ABv|ABv|ABv|'],
  ['a last turn that was cut off', '|^ABv|^ABv|^ABv|^A'],
  ['many fills before a short loop', '####################|^Av|^Av|^Av|'],
  ['markers at any place', '|^.Av|^Av.|^A.v|'],
  ['a look at the result now and then', '|AB|AB|AB|AB|AB|AB|ABv|AB|AB|AB|AB|AB|AB|'],
  ['only transfers', '|^v|^v|^v|'],
  ['no loop', '^ABCDEv'],
  ['two turns', '^ABv^ABv'],
  ['one short loop after another', 'AAAABBBBCCCCDDDD'],
  ['no order', 'ABCACBBACCABABCBCAACB'],
])('%s', (_, expected) => {
  expect(cut(expected)).toBe(expected);
});

test('a long loop is found from a sample of it', () => {
  const found = cut(`^^${'ABAC'.repeat(3000)}v`);
  expect(found).toBe(`^^|${'ABAC|'.repeat(3000)}v`);
});
