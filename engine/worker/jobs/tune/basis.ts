/** Tells whether an earlier tuning's times can stand beside new ones. */
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import type { Workload } from '#core/workload/plan/workload.ts';
import type { Session } from '../../../backends/session.ts';

/** Of the data files and the compiled programs, which no text tells. Call it before any run. */
export function digestOfInputs(session: Session, { memories, programs }: Workload): string {
  const hash = createHash('sha256');
  for (const memory of memories) {
    if (memory.kind === 'sub-buffer' || memory.contents.kind !== 'file') continue;
    for (const piece of session.read(memory.name, 'device')) hash.update(piece);
  }
  for (const { code } of programs) if (code.kind !== 'source') hash.update(readFileSync(code.path));
  return hash.digest('hex');
}

export function basisOf({ devices: [{ name, platform, driver }] }: Session, facts: object): string {
  const text = JSON.stringify([hostname(), name, platform, driver, facts]);
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}
