import { expect, test } from 'vitest';
import { FileAccess } from './file-access.ts';

const forget = (): void => undefined;

test('a chosen file opens neither its neighbours nor its folder', () => {
  const access = new FileAccess([], [], forget);
  access.choose(['/project/a.cl']);
  expect(access.forWriting('/project/sub/../a.cl')).toBe('/project/a.cl');
  for (const path of [
    '/project/b.cl',
    '/project',
    '/project/a.cl/../b.txt',
    'a.cl',
    '/project/a.cl.bak',
  ]) {
    expect(() => access.forReading(path)).toThrow('only files that you chose');
  }
});

test('samples can be read, but not written or climbed out of', () => {
  const access = new FileAccess(['/app/samples'], [], forget);
  expect(access.allows('/app/samples/blur/blur.cl')).toBe(true);
  expect(access.allows('/app/samples/../package.json')).toBe(false);
  expect(access.allows('/app/samples-private/a.cl')).toBe(false);
  expect(() => access.forWriting('/app/samples/blur/blur.cl')).toThrow('overwritten');
});

test('remembers the latest choices, and no grants', () => {
  let remembered: string[] = [];
  const access = new FileAccess([], [], (paths) => (remembered = paths));
  access.grant('/granted');
  access.choose(Array.from({ length: 600 }, (_, at) => `/${at}`));
  access.choose(['/0']);
  expect([remembered.length, remembered[0], remembered.at(-1)]).toEqual([500, '/101', '/0']);
});
