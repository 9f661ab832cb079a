import type { CommandRow } from '../../trace/model.ts';
import type { SpanSet } from '../spans.ts';

/** How a replay differs from what happened. */
export interface Change {
  /** The share of its duration that a command keeps. */
  scale?(row: CommandRow): number;
  /** Time that the host and the driver do not spend. Commands keep their durations. */
  cut?: SpanSet;
  /** Host calls that are not made, and whose commands do not run. */
  dropped?: number[];
  /** Host calls that return without waiting. Commands still keep their order on the device. */
  unblocked?: number[];
  /** A command that is ready does not wait for its device. */
  sideBySide?: boolean;
}

/** What a finding advises, as far as a replay can tell its worth. */
export interface Remedy {
  change: Change;
  /** Worded to follow "The run would be 3 ms shorter". */
  condition: string;
  /** A bound that the replay does not know. */
  atMostNs?: number;
}
