import { readdirSync, readFileSync } from 'node:fs';
import { COMMAND_TYPES, listAt } from '../../trace/model.ts';
import { EXPORT_FORMATS } from '../export.ts';
import { readTrace } from '../read.ts';

export const FIXTURES = readdirSync(new URL('../fixtures', import.meta.url), {
  recursive: true,
  encoding: 'utf8',
}).filter((name) => name.endsWith('.json'));

export function fixture(name: string): Buffer {
  return readFileSync(new URL(`../fixtures/${name}`, import.meta.url));
}

/** Reads text, bytes or a JSON value, in chunks small enough to split every token somewhere. */
export function read(file, { chunkBytes = 61, ...options } = {}) {
  const bytes =
    file instanceof Uint8Array
      ? file
      : Buffer.from(typeof file === 'string' ? file : JSON.stringify(file));
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += chunkBytes)
      yield new Uint8Array(bytes.subarray(at, at + chunkBytes));
  }
  return readTrace(chunks(), options);
}

export function written(trace, format = 'json'): string {
  return [...EXPORT_FORMATS[format].write(trace)].join('');
}

/** A trace's commands as objects, for reading in an assertion. */
export function rowsOf({ commands, names, traits, queues }) {
  return Array.from(commands.id, (id, row) => ({
    id,
    queue: queues[commands.queue[row]]?.id ?? null,
    type: COMMAND_TYPES[commands.type[row]],
    name: names[commands.name[row]],
    ...Object.fromEntries(
      ['bytes', 'queued', 'submit', 'start', 'end'].map((key) => [key, commands[key][row]]),
    ),
    duration: commands.end[row] - commands.start[row],
    waitsFor: Array.from(listAt(commands.waitsFor, row), (awaited) => commands.id[awaited]),
    ...traits[commands.traits[row]],
  }));
}

export const warningCodes = (trace) => trace.warnings.map(({ code }) => code);
