/**
 * Lines and frames over a shell's standard streams. Each begins with a mark, so that whatever a
 * profile prints is passed over, and ends with a newline, for which `srun` waits.
 */
import type { Readable, Writable } from 'node:stream';
import { decodeFrames, encodeFrame } from '#system/frames.ts';

export const MARK = '@clscope-says ';
const TRAILER = Buffer.from('@end\n');
const BEATS_MISSED = 6;

export class GarbledError extends Error {}
export class SilenceError extends Error {}

export class Wire {
  private readonly chunks: AsyncIterator<Buffer, undefined>;
  private pending: Buffer = Buffer.alloc(0);
  private isListening = false;
  private missed = 0;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
  ) {
    this.chunks = input[Symbol.asyncIterator]();
    // A write fails only where the other end has gone, and the reading tells of that.
    output.on('error', () => undefined);
  }

  /** Never waits: what the link cannot take yet stays in memory. Settles once it has left. */
  write(bytes: string | Uint8Array): Promise<void> {
    return new Promise((resolve) => this.output.write(bytes, () => resolve()));
  }

  send(message: unknown): Promise<void> {
    const frame = encodeFrame(message);
    return this.write(
      Buffer.concat([Buffer.from(`${MARK}frame ${frame.length}\n`), frame, TRAILER]),
    );
  }

  /** The next marked line. Null once the other end has closed. */
  async line(): Promise<{ word: string; rest: string } | null> {
    for (;;) {
      const mark = this.pending.indexOf(MARK);
      this.pending = this.pending.subarray(mark < 0 ? -MARK.length : mark);
      const end = mark < 0 ? -1 : this.pending.indexOf('\n');
      if (end >= 0) {
        const [word, ...rest] = this.pending.toString('utf8', MARK.length, end).split(' ');
        this.pending = this.pending.subarray(end + 1);
        return { word, rest: rest.join(' ') };
      }
      if (!(await this.fill(this.pending.length + 1))) return null;
    }
  }

  /** From here on both ends give signs of life, and silence for so long counts as a cut. */
  async *messages<Message>(patienceMs: number): AsyncGenerator<Message, undefined> {
    // Beats are counted, since time also passes while this process is busy or asleep.
    const heart = setInterval(() => {
      void this.write(`${MARK}alive\n`);
      if (this.isListening && ++this.missed > BEATS_MISSED) this.input.destroy(new SilenceError());
    }, patienceMs / BEATS_MISSED).unref();
    try {
      yield* decodeFrames(this.frames()) as AsyncGenerator<Message, undefined>;
    } finally {
      clearInterval(heart);
    }
  }

  private async *frames(): AsyncGenerator<Buffer> {
    for (let line = await this.line(); line; line = await this.line()) {
      if (line.word !== 'frame') continue;
      const length = Number(line.rest);
      if (!(await this.fill(length + TRAILER.length))) return;
      const { pending } = this;
      if (!pending.subarray(length, length + TRAILER.length).equals(TRAILER))
        throw new GarbledError();
      this.pending = pending.subarray(length + TRAILER.length);
      yield pending.subarray(0, length);
    }
  }

  private async fill(length: number): Promise<boolean> {
    const parts = [this.pending];
    for (let held = this.pending.length; held < length;) {
      this.isListening = true;
      const { value } = await this.chunks.next();
      [this.isListening, this.missed] = [false, 0];
      if (!value) return false;
      parts.push(value);
      held += value.length;
    }
    if (parts.length > 1) this.pending = Buffer.concat(parts);
    return true;
  }
}
