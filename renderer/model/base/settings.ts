import type { RequestOf } from '#core/protocol/app/service.ts';

interface Schema<Value> {
  safeParse(value: unknown): { success: true; data: Value } | { success: false };
}

export class Settings {
  private readonly values: Map<string, unknown>;

  constructor(
    stored: Record<string, unknown>,
    private readonly store: (setting: RequestOf<'writeSetting'>) => void,
  ) {
    this.values = new Map(Object.entries(stored));
  }

  /** Undefined where nothing is stored, or what is stored does not fit the schema. */
  read<Value>(key: string, schema: Schema<Value>): Value | undefined {
    const parsed = schema.safeParse(this.values.get(key));
    return parsed.success ? parsed.data : undefined;
  }

  /** Cheap enough for every keystroke: the main process gathers changes before it writes. */
  write(key: string, value: unknown): void {
    const json = JSON.parse(JSON.stringify(value ?? null)) as RequestOf<'writeSetting'>['value'];
    this.values.set(key, json);
    this.store({ key, value: json });
  }
}
