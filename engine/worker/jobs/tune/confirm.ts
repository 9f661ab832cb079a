/** The fastest of many trials was partly lucky, so its gain is taken from new runs. */
import { judge, LEAST_DIFFERENCE } from '#core/studies/compare/judge.ts';
import {
  identityOf,
  inexactTrials,
  rankTrials,
  type Gain,
  type Trial,
  type Tuning,
} from '#core/studies/tune/model.ts';
import type { Contender, Tuner } from './tuner.ts';
import type { Variant, Variants } from './variants.ts';

function gainOf(contender: Contender, over: Contender): Gain | null {
  const { results } = judge(
    [over, contender].map(({ samplesNs }) => ({ name: '', samplesNs, outputsMatch: true })),
  );
  const { ratio, ratioLow, ratioHigh, verdict } = results[1];
  if (ratio === null) return null;
  const isClear = verdict === 'faster' || verdict === 'slower';
  return { ratio, ratioLow, ratioHigh, verdict: isClear ? verdict : 'unclear' };
}

/**
 * The tuning with its gains. If a trial turns out wrong in the new runs, as one with a race may,
 * that trial is given back in its place, and the tuning must be confirmed again without it.
 */
export async function confirm(
  tuning: Tuning,
  variants: Variants,
  tuner: Tuner,
): Promise<Tuning | Trial> {
  const ranked = rankTrials(tuning.trials);
  const fastest = ranked.at(0);
  if (!fastest) return tuning;
  const mathFlags = tuning.subject.space?.mathFlags ?? [];
  // A math flag may change results on other inputs, so it must earn its place.
  const plain =
    ranked.find(({ flags }) => !flags.some((flag) => mathFlags.includes(flag))) ?? fastest;
  const inexact = inexactTrials(tuning.trials).find(
    ({ medianNs }) => (medianNs ?? 0) < (plain.medianNs ?? 0) * (1 - LEAST_DIFFERENCE),
  );
  const finalists = [...new Set([fastest, plain, inexact ?? plain])];
  const made: Variant[] = [];
  for (const { local, defines, parameters, flags } of finalists)
    made.push(await variants.make({ local, defines, parameters, flags }));
  const [present, ...others] = await tuner.inTurns(made);
  const runsOf = (trial: Trial) => others[finalists.indexOf(trial)];

  const exposed = [fastest, plain].find((trial) => runsOf(trial).fault);
  if (exposed) return { ...exposed, status: 'wrong', ...runsOf(exposed).fault };
  const beats = (a: Trial, b: Trial) => gainOf(runsOf(a), runsOf(b))?.verdict === 'faster';
  const best = beats(fastest, plain) ? fastest : plain;
  const inexactGain = inexact && beats(inexact, best) && gainOf(runsOf(inexact), present);
  const passedOver = `${fastest.flags.join(' ')} gave no clear gain when it was measured again, so the best is without it.`;
  return {
    ...tuning,
    best,
    gain: gainOf(runsOf(best), present),
    inexact: inexactGain ? { trial: inexact, gain: inexactGain } : null,
    notes: identityOf(best) === identityOf(fastest) ? tuning.notes : [...tuning.notes, passedOver],
  };
}
