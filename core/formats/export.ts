import type { Trace } from '../trace/model.ts';
import { writeChrome } from './chrome/write.ts';
import { writeClscope } from './clscope/write.ts';
import { writeCsv } from './csv.ts';
import { inPieces } from './pieces.ts';

export interface ExportFormat {
  label: string;
  extension: string;
  /** The file's text, in pieces of a few hundred kilobytes. */
  write(trace: Trace): Iterable<string>;
}

export const EXPORT_FORMATS = {
  json: {
    label: 'clscope JSON',
    extension: 'json',
    write: (trace) => inPieces(writeClscope(trace)),
  },
  chrome: {
    label: 'Chrome trace JSON',
    extension: 'json',
    write: (trace) => inPieces(writeChrome(trace)),
  },
  csv: { label: 'CSV', extension: 'csv', write: (trace) => inPieces(writeCsv(trace)) },
} satisfies Record<string, ExportFormat>;

export type ExportFormatName = keyof typeof EXPORT_FORMATS;
