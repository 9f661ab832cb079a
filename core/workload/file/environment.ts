import type { ProgramInfo, TypeLayout } from '../program/model.ts';
import type { DeviceFacts } from './scope.ts';

/** Which array of a .npz file is meant: the one named, else its only one, else the memory's namesake. */
export interface ArrayChoice {
  array?: string;
  memory?: string;
}

export interface DataFileFacts {
  /** How many elements of that type it fills. */
  countOf(element: TypeLayout): number;
  /** Width, then height, where the file states them. */
  size?: number[];
  /** The array that was chosen, where the file can hold several. */
  array?: string;
}

/** What only the compiler and the disk can tell about a workload. */
export interface Environment {
  device: DeviceFacts;
  /** Values that replace the workload's own. */
  parameters?: Record<string, string>;
  /** Null where nothing is built: arguments that name a buffer are then taken to change it. */
  programs: ProgramInfo[] | null;
  /** The two functions below give stand-ins, against which nothing can be checked. */
  approximate?: boolean;
  /** A typedef or a struct, from the first of these programs that has it. */
  layoutOf(programs: string[], typeName: string, fieldNames?: string[]): TypeLayout;
  dataFile(path: string, choice: ArrayChoice): DataFileFacts;
}
