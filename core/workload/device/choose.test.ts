import { expect, test } from 'vitest';
import { chooseDevice } from './choose.ts';
import type { DeviceInfo } from './model.ts';

const DEVICES = [
  { name: 'llvmpipe', platform: 'rusticl', type: 'cpu', trueTimestamps: false },
  {
    name: 'cpu-skylake',
    platform: 'Portable Computing Language',
    type: 'cpu',
    trueTimestamps: true,
  },
  { name: 'H100', platform: 'NVIDIA CUDA', type: 'gpu', trueTimestamps: true },
].map((device, index) => ({ ...device, index }) as DeviceInfo);

test('prefers a GPU, then true timestamps', () => {
  expect([3, 2, 1].map((count) => chooseDevice(DEVICES.slice(0, count)).index)).toEqual([2, 1, 0]);
  expect(() => chooseDevice([])).toThrow('No OpenCL device');
});

test('takes an index, or a part of one name', () => {
  expect(
    ['0', 'nvidia', 'pocl', 'h1'].map((choice) => chooseDevice(DEVICES, choice).index),
  ).toEqual([0, 2, 1, 2]);
  expect(() => chooseDevice(DEVICES, '100')).toThrow('No device matches');
  expect(() => chooseDevice(DEVICES, 'l')).toThrow('Several devices match');
});
