import { expect, onTestFinished, test, vi } from 'vitest';
import { watchForRest } from './rest.ts';

test('rest comes once, after the last work has ended, however it ended', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const onRest = vi.fn();
  const watch = watchForRest(onRest);
  const lasting = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  watch(lasting(100));
  await vi.advanceTimersByTimeAsync(200);
  watch(lasting(5000).then(() => Promise.reject(new Error('It failed.'))));
  watch(lasting(100));
  await vi.advanceTimersByTimeAsync(5000);
  expect(onRest).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(5000);
  expect(onRest).toHaveBeenCalledOnce();
});
