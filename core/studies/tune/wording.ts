/** A tuning in words, the same in the terminal and in the window. */
import { countOf, formatCount } from '../../base/units.ts';
import type { Configuration, Gain, Subject, Tuning } from './model.ts';

export function describeLocal(local: Configuration['local']): string {
  return local?.join(' × ') ?? 'driver’s choice';
}

function settingsOf(values: Record<string, string | number>): string[] {
  return Object.entries(values).map(([name, value]) => `${name}=${value}`);
}

export function describeConfiguration({
  local,
  defines,
  parameters,
  flags,
}: Configuration): string {
  // A macro and the parameter that sets it often have one name.
  const settings = new Set([...settingsOf(parameters), ...settingsOf(defines), ...flags]);
  return [describeLocal(local), [...settings].join(' ')].filter(Boolean).join(', ');
}

export function describePresent({ local, space }: Subject): string {
  return space ? describeConfiguration(space.present) : describeLocal(local);
}

export function describeTimed({ kernel, timed }: Subject): string {
  return timed?.join(' + ') ?? kernel;
}

export function describeGain({ ratio, ratioLow, ratioHigh, verdict }: Gain): string {
  if (verdict === 'slower') return `but ${ratio.toFixed(2)} times as slow when measured again`;
  if (verdict === 'unclear') return 'no clear gain';
  const interval =
    ratioLow && ratioHigh ? ` (${(1 / ratioHigh).toFixed(2)} to ${(1 / ratioLow).toFixed(2)})` : '';
  return `${(1 / ratio).toFixed(2)} times as fast${interval}`;
}

export function describeError(error = Infinity): string {
  return `the output differs by up to ${error.toExponential(1)} relative`;
}

/** A round tolerance that admits the error. */
export function toleranceAdmitting(error = 1): string {
  return `1e${Math.floor(Math.log10(error)) + 1}`;
}

/** Such as "120 of 1,344 configurations tried, 3 wrong". */
export function describeCoverage({ subject: { space }, trials, skipped }: Tuning): string {
  const withMath = trials.filter(({ flags }) => flags.some((f) => space?.mathFlags.includes(f)));
  const count = trials.length - withMath.length;
  const size = space?.size ?? 0;
  const tried =
    size > count
      ? `${formatCount(count)} of ${countOf(size, 'configuration')}`
      : countOf(count, 'configuration');
  const mathFlags = new Set(withMath.flatMap(({ flags }) => flags)).size;
  const having = (wanted: string) => trials.filter(({ status }) => status === wanted).length;
  const others = [
    [having('wrong'), 'wrong'],
    [having('failed'), 'failed'],
    [skipped.length, 'cannot run here'],
  ] as const;
  return [
    `${tried}${mathFlags > 0 ? ` and ${countOf(mathFlags, 'math flag')}` : ''} tried`,
    ...others.flatMap(([number, what]) => (number > 0 ? `${formatCount(number)} ${what}` : [])),
  ].join(', ');
}
