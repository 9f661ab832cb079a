import { expect, test } from 'vitest';
import { explainEnding } from './explain.ts';

const KILLED = { signal: 'SIGKILL', exitStatus: 137 };

test.each([
  { ranCuda: true, ending: KILLED, wasStopped: false, warns: true },
  { ranCuda: true, ending: KILLED, wasStopped: true, warns: true },
  { ranCuda: true, ending: { signal: null, exitStatus: 0 }, wasStopped: true, warns: false },
  { ranCuda: false, ending: KILLED, wasStopped: false, warns: false },
])('only a signal takes a CUDA program’s last calls (%#)', ({ warns, ...given }) => {
  const [{ message }] = explainEnding({ ...given, counts: { commands: 5 }, survivors: [] });
  expect(message.includes('last CUDA calls')).toBe(warns);
});
