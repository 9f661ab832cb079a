import { expect, test } from 'vitest';
import { changesSince, type Provenance } from './provenance.ts';

const then: Provenance = {
  measuredAt: '2026-01-01T00:00:00Z',
  device: { name: 'A', platform: 'P', driver: '1' },
  path: '/k/blur.cl',
  form: { global: '1M', local: '', args: { radius: '2' } },
  sources: { '/k/blur.cl': 'a', '/k/util.h': 'b' },
};

test('a result is current until something that it measured differs', () => {
  expect(changesSince(then, then)).toEqual([]);
  const form = { global: '1M', args: { radius: '2', other: '' } };
  expect(changesSince(then, { form, sources: {} })).toEqual([]);
});

test('each change is named', () => {
  const now = {
    device: { ...then.device, driver: '2' },
    form: { global: '4M', local: '64', args: {} },
    sources: { '/k/blur.cl': 'a', '/k/util.h': 'edited' },
  };
  expect(changesSince(then, now)).toEqual([
    { what: 'source', text: 'util.h' },
    { what: 'arguments', text: 'global 1M → 4M' },
    { what: 'arguments', text: 'radius 2 → default' },
    { what: 'arguments', text: 'local default → 64' },
    { what: 'device', text: '1 → 2' },
  ]);
});

test('an argument does not hide the field of the same name', () => {
  const withArgument = (global) => ({ ...then, form: { global, args: { global: '7' } } });
  expect(changesSince(withArgument('1M'), withArgument('2M'))).toEqual([
    { what: 'arguments', text: 'global 1M → 2M' },
  ]);
});
