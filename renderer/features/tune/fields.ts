/** Between the Tuning view's text fields and what a tuning is asked. */
import { inputError } from '#core/base/errors.ts';
import { MAX_REPEATS, type Wishes } from '#core/studies/tune/model.ts';
import { parseFlags, parseLists } from '#core/studies/tune/wishes.ts';
import type { WorkloadDocument } from '#core/workload/file/schema.ts';
import { parseRange } from '#core/workload/file/sizes.ts';
import { parseRepeats } from '#core/workload/form/target.ts';
import type { TuneFields } from '../../model/view-options.ts';

type Document = Pick<WorkloadDocument, 'parameters' | 'tune'>;

function numberIn(
  text: string,
  isFit: (value: number) => boolean,
  rule: string,
): number | undefined {
  if (text.trim() === '') return undefined;
  if (Number.isFinite(Number(text)) && isFit(Number(text))) return Number(text);
  throw inputError(rule);
}

function localsIn(text: string): Pick<Wishes, 'locals' | 'legalLocals'> {
  const words: string[] = text.replace(/\s*([x×])\s*/g, '$1').match(/[^\s,]+/g) ?? [];
  const locals = words
    .filter((word) => word !== 'all' && word !== 'keep')
    .map((word) => (word === 'driver' ? null : parseRange(word)));
  if (words.length === 0) return {};
  return { legalLocals: words.includes('all'), ...(locals.length > 0 && { locals }) };
}

/** A name is the workload's parameter if it has one of that name, and otherwise a macro. */
export function wishesIn(fields: TuneFields, workload?: Document): Wishes {
  const lists: string[] =
    fields.values.replace(/\s*([=,])\s*/g, '$1').match(/(?:-D\s*)?\S+/g) ?? [];
  const isParameter = (list: string) =>
    Object.hasOwn(workload?.parameters ?? {}, list.split('=')[0]);
  return {
    kernel: fields.kernel || undefined,
    parameters: parseLists(lists.filter(isParameter), 'parameter'),
    defines: parseLists(
      lists.filter((list) => !isParameter(list)),
      'macro',
    ),
    where: fields.where.trim() ? [fields.where.trim()] : [],
    flags: parseFlags(fields.flags.split(/\s+(?=-)/).filter((flag) => flag.trim())),
    ...localsIn(fields.locals),
    budgetSeconds: numberIn(
      fields.budget,
      (value) => value > 0,
      'The budget must be a number of seconds, such as 60.',
    ),
    mostTrials: numberIn(
      fields.trials,
      (value) => Number.isSafeInteger(value) && value > 0,
      'Trials must be a whole number of 1 or more.',
    ),
    repeat: parseRepeats(fields.repeat, MAX_REPEATS),
    tolerance: numberIn(
      fields.tolerance,
      (value) => value >= 0,
      'The tolerance must be a number such as 1e-5.',
    ),
  };
}

/** The fields that ask the same again. Where nothing was asked they show the workload's own lists. */
export function fieldsOf(asked: Wishes = {}, workload?: Document): TuneFields {
  const { parameters, defines, where = [], flags = [], locals = [], legalLocals } = asked;
  const own = Object.entries({ ...parameters, ...defines });
  const isNothingAsked = own.length + flags.length + locals.length === 0;
  const lists: [string, unknown[]][] = isNothingAsked
    ? Object.entries(workload?.tune?.set ?? {})
    : own;
  const sizes = locals.map((local) => local?.join('x') ?? 'driver');
  const word = legalLocals ? ['all'] : legalLocals === false && sizes.length === 0 ? ['keep'] : [];
  return {
    kernel: asked.kernel ?? '',
    values: lists
      .map(([name, values]) => `${name}=${values.join(',').replace(/\s/g, '')}`)
      .join(' '),
    where: where.length > 1 ? where.map((text) => `(${text})`).join(' && ') : where.join(),
    flags: flags.join(' '),
    locals: [...sizes, ...word].join(' '),
    budget: String(asked.budgetSeconds ?? ''),
    trials: String(asked.mostTrials ?? ''),
    repeat: String(asked.repeat ?? ''),
    tolerance: String(asked.tolerance ?? ''),
  };
}
