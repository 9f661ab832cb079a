import type { Trace, Warning } from '../trace/model.ts';
import type { Section } from './json/document.ts';

/** `partial`: more is to come. `cut-off`: nothing more will, though the file did not end. */
export type Completeness = 'partial' | 'cut-off' | 'whole';

/** One kind of trace file. Every reader sees the file at once, each through its own top-level keys. */
export interface FormatReader {
  sections: Record<string, Section>;
  /** Whether the file has shown itself to be of this kind. */
  recognised(): boolean;
  /** Makes room for the whole file, given the share of it that has been read. */
  makeRoom?(shareRead: number): void;
  /** `damage` is what was found wrong with the file as a whole. */
  build(completeness: Completeness, damage: Warning[]): Trace;
}
