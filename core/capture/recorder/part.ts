/** A delay and a duration of this length end below 2^53 nanoseconds, where a double is exact. */
export const LONGEST_SECONDS = 4_000_000;

/** In nanoseconds after the program's start. `until` is absent where it lasts to the end. */
export interface RecordedPart {
  from: number;
  until?: number;
}

export function recordedPart(asked: {
  delaySeconds?: number;
  durationSeconds?: number;
}): RecordedPart {
  const { delaySeconds = 0, durationSeconds } = asked;
  const from = Math.round(delaySeconds * 1e9);
  return { from, until: durationSeconds && from + Math.ceil(durationSeconds * 1e9) };
}
