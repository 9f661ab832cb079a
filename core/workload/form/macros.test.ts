import { expect, test } from 'vitest';
import { Macros } from './macros.ts';

const SOURCE = `
#ifndef TILE
#define TILE 16 // the default
#endif
#define AREA (TILE * TILE)
#define THIRD (TILE / 3)
#define LOOP LOOP
#define real float
#if A
#define EITHER 1
#else
#define EITHER 2
#endif
/* #define HIDDEN 3 */`;
const macros = new Macros('-D WPT=4u -DBLOCK_x=0x20 -D N=(1<<10) -DSCALE=0.5f', SOURCE);

test.each([
  ['1M / WPT', '262144'],
  ['TILE/WPT,TILE', '4x16'],
  ['TILExTILE', '16x16'],
  ['N/2 x 8', '512x8'],
  ['1024x1024/WPT', '1024x256'],
  ['roundUp(1000, BLOCK_x), min(AREA, 64)', '1024x64'],
  ['THIRD', '5'],
  ['1024x768', '1024x768'],
  ['1e+3', '1e+3'],
  ['driver', 'driver'],
])('the range %s is %s', (text, sizes) => expect(macros.range(text)).toBe(sizes));

test.each([
  ['buffer', 'N*N/WPT:random(0,1)', '262144:random(0,1)'],
  ['buffer', 'int:NxN:@a/b-c.npy', 'int:1048576:@a/b-c.npy'],
  ['buffer', '@data/N.npy', '@data/N.npy'],
  ['buffer', 'float:@data/N.npy', 'float:@data/N.npy'],
  ['buffer', '[1,-2]', '[1,-2]'],
  ['local', 'TILE*(TILE+1)', '272'],
  ['image', 'N/2xN:random:r', '512x1024:random:r'],
  ['value', 'N-1,SCALE', '1023,0.5'],
  ['value', '-1', '-1'],
  ['unknown', 'local:AREA*4', 'local:1024'],
  ['sampler', 'clamp-to-edge', 'clamp-to-edge'],
])('the %s %s is %s', (kind, text, plain) => expect(macros.argument({ kind }, text)).toBe(plain));

test('an option outweighs the source’s default, also inside another macro', () => {
  const given = new Macros('-DTILE=8', SOURCE);
  expect([given.range('AREA'), [...given.behind('2*AREA')]]).toEqual(['64', ['AREA', 'TILE']]);
});

test.each([
  ['N/TILES', 'no macro "TILES"'],
  ['N/HIDDEN', 'no macro "HIDDEN"'],
  ['EITHER', 'in several ways'],
  ['LOOP', 'gives no number'],
  ['real', 'gives no number'],
  ['1000/TILE', 'not a whole number'],
])('%s is refused', (text, cause) => expect(() => macros.range(text)).toThrow(cause));
