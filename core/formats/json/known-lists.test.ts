import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JsonCursor } from './cursor.ts';
import { KnownLists } from './known-lists.ts';

const encode = (text) => new TextEncoder().encode(text);

function take(known, text) {
  const cursor = new JsonCursor();
  cursor.useBytes(encode(`${text}\0`));
  cursor.end = text.length;
  return [known.take(cursor), cursor.at];
}

test('knows each list of one shape, and none that is cut off, spread out or new', () => {
  const known = new KnownLists();
  const lists = ['[10,2]', '[11,2]', '[11,3]', '[]', '[7]'];
  for (const text of [...lists, '[5,\n6]', '12']) known.add(encode(text), text);
  for (const text of lists) expect(take(known, `${text},"end":1`)).toEqual([text, text.length]);
  for (const text of ['[11,', '[5,\n6]    ', '123    ', '[11,4]    '])
    expect(take(known, text)).toEqual([undefined, 0]);
});

test('never takes one list for another', () => {
  const list = fc
    .array(fc.oneof(fc.nat(40), fc.constantFrom('a', 'q', ']')), { maxLength: 3 })
    .map((each) => JSON.stringify(each));
  fc.assert(
    fc.property(fc.array(list), list, (added, asked) => {
      const known = new KnownLists();
      for (const text of added) known.add(encode(text), text);
      for (const text of [...added, asked])
        expect([
          [undefined, 0],
          [text, text.length],
        ]).toContainEqual(take(known, `${text},"end":1`));
    }),
    { seed: 1 },
  );
});
