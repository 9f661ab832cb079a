import * as z from 'zod/mini';
import { fileName } from '#core/base/paths.ts';
import { recordForm, type RecordForm } from './request.ts';

const REMEMBERED = 12;

/** The latest first. */
export const recentForms = z.array(recordForm);

function keyOf({ program, args, folder, env = '' }: RecordForm): string {
  return JSON.stringify([program, args, folder, env].map((text) => text.trim()));
}

export function indexAmong(recent: RecordForm[], form: RecordForm): number {
  return recent.findIndex((each) => keyOf(each) === keyOf(form));
}

/** A command is listed once, with the options that it last had. */
export function withLatest(recent: RecordForm[], form: RecordForm): RecordForm[] {
  return [form, ...recent.filter((each) => keyOf(each) !== keyOf(form))].slice(0, REMEMBERED);
}

/** The program's folder is left out, unless another of the list has a program of that name. */
export function labelOf(form: RecordForm, recent: RecordForm[]): string {
  const { program, args, folder, env } = form;
  const name = fileName(program);
  const isShared = recent.some(
    (each) => each.program !== program && fileName(each.program) === name,
  );
  const place = folder.trim() && `in ${folder}`;
  return [isShared ? program : name, args, env?.trim() && `with ${env}`, place]
    .filter(Boolean)
    .join(' ');
}
