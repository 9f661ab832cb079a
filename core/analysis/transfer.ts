import { formatRate } from '../base/units.ts';
import { TypeCode, type CommandRow, type Trace } from '../trace/model.ts';
import { maySeemTooShort } from './blind-spots.ts';
import { deviceOfCommand, sharesHostMemory } from './commands.ts';

export const DIRECTIONS = ['to-device', 'to-host', 'on-device'] as const;
export type Direction = (typeof DIRECTIONS)[number];

/** Bytes a second, or `zero-copy` where the bytes never moved. */
export type Rate = number | 'zero-copy';

/** How a transfer was asked for: a copy across the host's boundary, a mapping, or on the device. */
export type Route = 'copied' | 'mapped' | 'on-device';

/**
 * Anything faster moved nothing. The fastest host link carries 450 GB/s each way, a CPU core copies
 * a few hundred GB/s within its cache, and the fastest device memory reaches 8 TB/s.
 */
const FASTEST_BYTES_PER_SECOND: Record<Route, number> = {
  mapped: 5e11,
  copied: 1e12,
  'on-device': 8.5e12,
};

export function directionOf(typeCode: number): Direction | null {
  switch (typeCode) {
    case TypeCode.write:
    case TypeCode.unmap:
    case TypeCode.migrate:
      return 'to-device';
    case TypeCode.read:
    case TypeCode.map:
      return 'to-host';
    case TypeCode.copy:
    case TypeCode.fill:
      return 'on-device';
    default:
      return null;
  }
}

export function routeOf(typeCode: number): Route {
  if (typeCode === TypeCode.write || typeCode === TypeCode.read) return 'copied';
  return directionOf(typeCode) === 'on-device' ? 'on-device' : 'mapped';
}

export function rateOf(bytes: number, ns: number, route: Route, sharesHostMemory: boolean): Rate {
  if (route === 'mapped' && sharesHostMemory) return 'zero-copy';
  const rate = (bytes / ns) * 1e9;
  return rate <= FASTEST_BYTES_PER_SECOND[route] ? rate : 'zero-copy';
}

/** Null for a command that is no transfer, or has no size, or no times that could tell. */
export function transferRate(trace: Trace, row: CommandRow): Rate | null {
  const { type, bytes, start, end } = trace.commands;
  const ns = end[row] - start[row];
  if (directionOf(type[row]) === null || !(bytes[row] > 0) || Number.isNaN(ns)) return null;
  const route = routeOf(type[row]);
  const inPlace = route === 'mapped' && sharesHostMemory(deviceOfCommand(trace, row));
  return inPlace || !maySeemTooShort(trace, row) ? rateOf(bytes[row], ns, route, inPlace) : null;
}

export function formatTransferRate(rate: Rate | null): string {
  return rate === 'zero-copy' ? 'Zero-copy' : formatRate(rate);
}
