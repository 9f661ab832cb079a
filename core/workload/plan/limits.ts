/** Each is well above real use. Input past one is refused before it can exhaust the memory. */
export const WORKLOAD_LIMITS = {
  characters: 16 * 2 ** 20,
  nesting: 64,
  expressionCharacters: 500,
  steps: 10_000_000,
  distinctSteps: 1_000_000,
  memories: 100_000,
  dependencies: 50_000_000,
  queues: 1024,
  devices: 16,
};
