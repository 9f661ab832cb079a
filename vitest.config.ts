import { defineConfig } from 'vitest/config';

const driverTests = '**/*.driver.test.ts';

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{core,system,engine,cli,main,renderer,scripts}/**/*.test.{ts,tsx}'],
          exclude: [driverTests],
          testTimeout: 60_000,
        },
      },
      {
        // These need the build and a real OpenCL driver, which takes every core for itself.
        test: {
          name: 'driver',
          include: [`{engine,cli,native,sample-kernels}/${driverTests}`],
          fileParallelism: false,
          sequence: { groupOrder: 1 },
          testTimeout: 300_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
