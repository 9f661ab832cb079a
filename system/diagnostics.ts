import { isAbsolute, normalize } from 'node:path';
import type { Diagnostic } from '#core/base/errors.ts';

const SEVERITY = '(?:fatal )?(?<severity>error|warning|note|catastrophic error)';
const PLACE = '(?<file>.+?):(?<line>\\d+):(?<column>\\d+)';

const DIAGNOSTIC_FORMS = [
  // PoCL puts the severity first, and adds the macro's own place.
  new RegExp(`^${SEVERITY}: ${PLACE}(?: <Spelling=.*?>)?: (?<message>.*)`),
  new RegExp(`^${PLACE}: ${SEVERITY}: (?<message>.*)`),
  // nvcc and NVRTC, whose warnings have numbers.
  new RegExp(`^(?<file>.+?)\\((?<line>\\d+)\\): ${SEVERITY}(?: #[\\w-]+)?: (?<message>.*)`),
  // AMD's older compiler.
  new RegExp(`^"(?<file>.+?)", line (?<line>\\d+): ${SEVERITY}: (?<message>.*)`),
];

export function parseDiagnostics(log: string): Diagnostic[] {
  const diagnostics = new Map<string, Diagnostic>();
  for (const text of log.split(/\r?\n/)) {
    const found = DIAGNOSTIC_FORMS.map((form) => form.exec(text)?.groups).find(Boolean);
    if (!found) continue;
    const { file, line, column = '1', severity, message } = found;
    diagnostics.set(text, {
      // A compiler names a header as it was included, such as `inc/../a.h`.
      file: isAbsolute(file) ? normalize(file) : file,
      line: Number(line),
      column: Number(column),
      severity: severity === 'warning' || severity === 'note' ? severity : 'error',
      message,
    });
  }
  return [...diagnostics.values()];
}
