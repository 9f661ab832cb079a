import { CallCode } from '../../trace/model.ts';
import { DamagedRecord, RecordKind, RecordReader } from './records.ts';

const SIGNS_OF_WORK: number[] = [RecordKind.device, RecordKind.buffer, RecordKind.notice];
const CALLS_OF_ANY_PROCESS = [CallCode.setup, CallCode.query, CallCode.release, CallCode.other];
const MOST_HELD_BYTES = 16 << 20;

/**
 * Holds a process's records back until it makes a context. Many only list the devices, as MPI's
 * launchers do, or only name ranges, and those stay out of the trace.
 */
export class Admission {
  /** It has written records, and has never loaded OpenCL or CUDA. */
  lacksDriver: boolean | undefined;
  private held: Uint8Array[] | null = [];
  private heldBytes = 0;

  /** Gives the records that may be decoded now. */
  pass(records: Uint8Array): Uint8Array[] {
    const { held } = this;
    if (!held) return [records];
    held.push(records);
    this.heldBytes += records.length;
    if (!this.showsWork(records) && this.heldBytes < MOST_HELD_BYTES) return [];
    this.held = null;
    this.lacksDriver = false;
    return held;
  }

  private showsWork(records: Uint8Array): boolean {
    const reader = new RecordReader(records);
    this.lacksDriver ??= true;
    try {
      for (let kind = reader.next(); kind !== null; kind = reader.next()) {
        if (kind === RecordKind.loaded) this.lacksDriver = false;
        if (SIGNS_OF_WORK.includes(kind)) return true;
        if (kind !== RecordKind.callShape) continue;
        const [, code, name] = [reader.u16(), reader.u8(), reader.text()];
        if (!CALLS_OF_ANY_PROCESS.includes(code) || name.startsWith('clCreateContext')) return true;
      }
      return false;
    } catch (error) {
      // Decoding will find it again, and say so.
      if (error instanceof DamagedRecord) return true;
      throw error;
    }
  }
}
