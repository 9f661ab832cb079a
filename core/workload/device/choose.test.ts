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

test('a choice names the hardware, and the program chooses its API', () => {
  const gpu = (api: string, platform: string) => ({ ...DEVICES[2], api, platform });
  const [byOpenCl, byCuda] = [gpu('opencl', 'NVIDIA CUDA'), gpu('cuda', 'CUDA')];
  const all = [{ ...DEVICES[1], api: 'opencl' }, byOpenCl, byOpenCl, byCuda, byCuda].map(
    (device, index) => ({ ...device, index }) as DeviceInfo,
  );
  const chosen = (choice?: string, api?: 'opencl' | 'cuda', among = all) =>
    chooseDevice(among, choice, api).index;
  expect([
    chosen(),
    chosen(undefined, 'cuda'),
    chosen('2', 'cuda'),
    chosen('4', 'opencl'),
    chosen('4'),
  ]).toEqual([1, 3, 4, 2, 4]);
  const oneGpu = [all[0], all[1], all[3]];
  expect([
    chosen('NVIDIA', undefined, oneGpu),
    chosen('H100', undefined, oneGpu),
    chosen('NVIDIA', 'cuda', oneGpu),
  ]).toEqual([1, 1, 3]);
  expect(() => chosen('pocl', 'cuda')).toThrow('cpu-skylake does not run CUDA');
});
