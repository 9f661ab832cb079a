import type { RequestOf } from '#core/protocol/app/service.ts';
import { api, startup } from '../../platform/api.ts';
import { reportError } from './notices.ts';

interface Schema<Value> {
  safeParse(value: unknown): { success: true; data: Value } | { success: false };
}

const settings = new Map(Object.entries(startup.settings));

/** Undefined where nothing is stored, or what is stored does not fit the schema. */
export function readSetting<Value>(key: string, schema: Schema<Value>): Value | undefined {
  const parsed = schema.safeParse(settings.get(key));
  return parsed.success ? parsed.data : undefined;
}

/** Cheap enough for every keystroke: the main process gathers changes before it writes. */
export function writeSetting(key: string, value: unknown): void {
  const json = JSON.parse(JSON.stringify(value ?? null)) as RequestOf<'writeSetting'>['value'];
  settings.set(key, json);
  api.writeSetting({ key, value: json }).catch(reportError);
}
