/**
 * A program reduced to what decides its addresses and branches. It is plain data, so it can be
 * kept, and can go to the window and to a machine that has no clang.
 */
import type { ScalarType } from '../program/model.ts';

/** Raise it when outlines or guesses would come out differently, so that kept ones are made anew. */
export const DRY_RUN_VERSION = 1;

export type Step =
  | { is: 'number'; value: number }
  | { is: 'get'; slot: number }
  | { is: 'set'; slot: number; value: Step; lanes?: number[] }
  | { is: 'vector'; parts: Step[] }
  | { is: 'lanes'; of: Step; lanes: number[] }
  /** The address of one of the outline's memories. */
  | { is: 'address'; memory: number }
  /** `scalar` is the type that it is worked out in. Addresses are `long`. */
  | { is: 'binary'; operator: string; scalar: ScalarType; left: Step; right: Step }
  | { is: 'element'; at: Step; by: Step; bytes: number }
  | { is: 'cast'; scalar: ScalarType; of: Step }
  /** Without `value` it is a load. A site that is no scalar moves a whole struct, known by its address. */
  | { is: 'access'; site: number; at: Step; value?: Step; count?: Step }
  | { is: 'builtin'; name: string; args: Step[] }
  | { is: 'call'; body: number }
  | { is: 'all'; steps: Step[] }
  | { is: 'if'; test: Step; then: Step; otherwise: Step }
  | { is: 'switch'; of: Step; parts: { label?: number | 'default'; step: Step }[] }
  /** `slots` are the variables that a turn may change. */
  | { is: 'loop'; test: Step; body: Step; next: Step; slots: number[]; mayLeave: boolean }
  | { is: 'leave'; how: 'break' | 'continue' | 'return'; value?: Step };

/** One load or store in the source. */
export interface Site {
  line: number;
  bytes: number;
  scalar: ScalarType | null;
  isAtomic?: boolean;
}

/** What a parameter points to, or a variable that is more than one number. */
export interface Memory {
  name: string;
  /** Null behind a parameter. */
  bytes: number | null;
}

export interface Parameter {
  name: string;
  /** It holds the value, or for a pointer the address. A struct has a memory and no slot. */
  slot: number | null;
  memory: number | null;
  /** Of the value, or of what it points to. */
  bytes: number;
  /** The widest whole number in it, in bytes. Zero if it has none. */
  integerBytes: number;
}

export interface KernelOutline {
  name: string;
  /** After the preprocessor. */
  text: string;
  parameters: Parameter[];
  body: number;
  /** These two take in the functions that it calls. */
  dimensions: number;
  usesWorkGroups: boolean;
}

export interface Outline {
  kernels: KernelOutline[];
  bodies: Step[];
  /** Gives the program's own constants their values. */
  setup: Step;
  sites: Site[];
  memories: Memory[];
  slotCount: number;
}
