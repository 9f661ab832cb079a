import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Pacer } from './pacer.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test.each([20, 500, 3000])('work of %i ms gets a tenth of the time', (costMs) => {
  let spentMs = 0;
  const pacer = new Pacer(() => {
    vi.advanceTimersByTime(costMs);
    spentMs += costMs;
  });
  const start = performance.now();
  while (performance.now() - start < 1000 * costMs) {
    pacer.request();
    pacer.cancel();
    vi.advanceTimersByTime(costMs / 4);
  }
  expect(spentMs / (performance.now() - start)).toBeCloseTo(0.1, 2);
});

test('the last request is met although no other follows', () => {
  const work = vi.fn();
  const pacer = new Pacer(work);
  for (let request = 0; request < 5; request++) pacer.request();
  expect(work).toHaveBeenCalledTimes(1);
  vi.runAllTimers();
  expect(work).toHaveBeenCalledTimes(2);
});
