import { isAbsolute, normalize } from 'node:path';
import { macroOptions, type DeviceMacros } from '#core/workload/syntax/macros.ts';
import type { SyntaxTree } from '#core/workload/syntax/tree.ts';
import { preprocessorOptions, withCompilerInput } from '../compiler-input.ts';
import type { Sources } from '../sources.ts';
import { runClang } from './run.ts';

export type Preprocessed = Pick<SyntaxTree, 'text' | 'lines'>;

const MARKER = /^# (\d+) "(.*)"/;

/** clang writes the bytes of a file name that are not ASCII in octal. */
function unescaped(name: string): string {
  const bytes = name.replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
    code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : code,
  );
  return Buffer.from(bytes, 'latin1').toString();
}

function withoutMarkers(output: string, restorePaths: (text: string) => string): Preprocessed {
  const lines: Preprocessed['lines'] = [];
  let [text, file, line] = ['', '', 1];
  for (const row of output.split(/\r?\n/)) {
    const marker = MARKER.exec(row);
    if (marker) {
      const path = restorePaths(unescaped(marker[2]));
      [line, file] = [Number(marker[1]), isAbsolute(path) ? normalize(path) : path];
      continue;
    }
    if (row.trim() !== '') {
      lines.push({ offset: text.length, file, line });
      text += `${row}\n`;
    }
    line++;
  }
  return { text, lines };
}

/** Without OpenCL's header, so that names such as `CLK_ADDRESS_CLAMP` stay for the driver to expand. */
export function preprocess(
  sources: Sources,
  language: string[],
  macros: DeviceMacros,
  signal?: AbortSignal,
): Promise<Preprocessed & { succeeded: boolean; log: string }> {
  return withCompilerInput(sources, async (input) => {
    const own = preprocessorOptions(input.options).words;
    const options = [...language, '-cl-no-stdinc', '-E', ...macroOptions(macros), ...own];
    const { succeeded, output, log } = await runClang(options, input.text, signal);
    const { restorePaths } = input;
    return { succeeded, log: restorePaths(log), ...withoutMarkers(output, restorePaths) };
  });
}
