import { createHash } from 'node:crypto';
import type { GuessesEvent } from '#core/protocol/jobs/run.ts';
import type { FilledForm } from '#core/workload/form/fill.ts';
import type { Warning } from '#core/trace/model.ts';
import type { Workload } from '#core/workload/plan/workload.ts';
import type { Session } from '../../../backends/session.ts';
import { outputsOf } from './previews.ts';

const digestOf = (piece: Uint8Array): string => createHash('sha1').update(piece).digest('hex');

export function guessesOf({
  kernel,
  global,
  grid,
  local,
  args,
}: FilledForm): GuessesEvent['guesses'] {
  const fields = Object.entries(kernel.isCuda ? { grid, block: local } : { global, local });
  return [...fields, ...args.map((arg) => [arg.info.name, arg] as const)]
    .filter(([, { guessed, text }]) => guessed && text !== '')
    .map(([name, { text }]) => [name, text]);
}

/**
 * A wrong guess can make every work-item return at once. Called before the run, this gives the
 * check to make after it.
 */
export function watchForIdleKernel(
  session: Session,
  workload: Workload,
  form: FilledForm | null,
): () => Warning[] {
  const guessed = form ? guessesOf(form).map((guess) => guess.join('=')) : [];
  const outputs = guessed.length > 0 ? [...outputsOf(workload).keys()] : [];
  const before = outputs.map(({ name }) => Array.from(session.read(name, 'device'), digestOf));
  function isUnchanged(name: string, digests: string[]): boolean {
    let index = 0;
    for (const piece of session.read(name, 'device'))
      if (digestOf(piece) !== digests[index++]) return false;
    return true;
  }
  return () =>
    outputs.length > 0 && outputs.every(({ name }, at) => isUnchanged(name, before[at]))
      ? [
          {
            code: 'nothing-written',
            message: `The kernel changed nothing in ${outputs.map(({ name }) => name).join(', ')}, so these times may be those of a kernel that did no work. Check what was guessed: ${guessed.join(', ')}.`,
          },
        ]
      : [];
}
