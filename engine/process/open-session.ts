import type { Session } from './session.ts';

export function openSession(choice: string | undefined, deviceCount = 1): Promise<Session> {
  return Promise.reject(new Error(`Not built yet: ${choice} ${deviceCount}`));
}
