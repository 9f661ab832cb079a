/** The parts of a trace file that are few or small. Unknown fields are dropped. */
import * as z from 'zod';
import { MalformedJson } from '../json/cursor.ts';
import { wholeNumbers } from './host-tables.ts';

export const FORMAT_NAME = 'clscope-trace';
export const FORMAT_VERSION = 1;

const count = z.number().nonnegative().refine(Number.isInteger, 'Expected a whole number');
const bigInteger = z.string().regex(/^-?\d{1,30}$/, 'Expected an integer in a string');
const sizes = z.array(count).min(1).max(3);

/** Writers put null for what they do not know, so null and absence mean the same. */
function optional<Type extends z.ZodType>(type: Type) {
  return z.preprocess((value) => value ?? undefined, type.optional()).optional();
}

/** Only a label: a value of another type is no reason to refuse the file. */
function label<Type extends z.ZodType>(type: Type) {
  return type.optional().catch(undefined).optional();
}

const time = label(z.int());

const bufferReference = z.union([z.int(), z.string()]);
const accesses = z.array(
  z.object({
    buffer: bufferReference,
    offset: count.default(0),
    bytes: count,
    assumed: optional(z.boolean()),
  }),
);

export const traitFields = z.object({
  global: optional(sizes),
  local: optional(sizes),
  offset: label(sizes),
  reads: optional(accesses),
  writes: optional(accesses),
  qualifiersUnknown: label(z.boolean()),
  hostMemory: label(z.enum(['pageable', 'pinned'])),
  mapAccess: label(z.enum(['read', 'write'])),
  work: label(z.object({ operations: z.number().optional(), bytes: z.number().optional() })),
});

export const headerFields = {
  format: z.literal(FORMAT_NAME),
  version: z.int().positive(),
  origin: z.union([bigInteger, z.int()]).transform((value) => BigInt(value)),
  meta: optional(
    z.object({
      title: label(z.string()),
      driver: label(z.string()),
      source: label(z.string()),
      command: label(
        z.object({
          program: z.string(),
          args: z.array(z.string()),
          folder: z.string(),
          env: label(z.record(z.string(), z.string())),
        }),
      ),
      options: label(z.string()),
      ordering: label(z.string()),
      recordedAt: label(z.string()),
      repeatsNs: label(z.array(z.number())),
      cutShortAtNs: label(z.number().nonnegative()),
      dependenciesUnknown: label(z.boolean()),
      hardwareQueues: label(count),
      part: label(
        z.object({ range: z.string(), spans: z.array(z.tuple([z.number(), z.number()])).min(1) }),
      ),
      clock: label(z.object({ boot: z.string(), wallOffset: bigInteger, errorNs: label(count) })),
      alignment: label(
        z.object({
          method: z.enum(['start', 'wall-clock', 'meetings']),
          errorNs: count.nullable(),
        }),
      ),
      programEndNs: label(z.number().nonnegative()),
      recordedFromNs: time,
      recordedUntilNs: time,
    }),
  ),
  processes: optional(
    z.array(
      z.object({
        id: z.int(),
        name: z.string(),
        pid: label(z.int()),
        rank: label(count),
        rankCount: label(count),
        host: label(z.string()),
        start: time,
        end: time,
        cpuNs: label(count),
        commandsBefore: label(count),
      }),
    ),
  ),
  devices: z.array(
    z.object({
      id: z.int(),
      name: z.string(),
      timing: z.enum(['device', 'host']).default('device'),
      platform: label(z.string()),
      driver: label(z.string()),
      type: label(z.enum(['gpu', 'cpu', 'accelerator', 'other'])),
      computeUnits: label(count),
      unifiedMemory: label(z.boolean()),
      host: label(z.string()),
    }),
  ),
  queues: z.array(
    z.object({
      id: z.int(),
      device: z.int(),
      outOfOrder: z.boolean().default(false),
      outOfOrderAsked: optional(z.boolean()),
      orderUnknown: label(z.boolean()),
      process: label(z.int()),
      name: label(z.string()),
    }),
  ),
  buffers: optional(
    z.array(
      z.object({
        id: bufferReference,
        name: label(z.string()),
        bytes: label(count),
        host: label(z.boolean()),
        shared: label(z.boolean()),
        created: time,
        released: time,
        stack: label(count),
        process: label(z.int()),
      }),
    ),
  ),
  threads: optional(
    z.array(
      z.object({
        id: z.int(),
        name: z.string(),
        process: label(z.int()),
        cpu: label(
          z
            .object({ at: wholeNumbers, ns: wholeNumbers })
            .refine(({ at, ns }) => at.length === ns.length),
        ),
      }),
    ),
  ),
  frames: optional(
    z.array(
      z.object({
        function: label(z.string()),
        file: label(z.string()),
        line: label(count),
        source: label(z.string()),
        module: label(z.string()),
        offset: label(count),
        inlined: label(z.boolean()),
        wrapper: label(z.boolean()),
      }),
    ),
  ),
  stacks: optional(z.object({ frame: wholeNumbers, prefix: wholeNumbers })),
  builds: optional(
    z.array(
      z.object({
        thread: z.int(),
        start: z.int(),
        digest: label(z.string()),
        from: label(z.enum(['source', 'binary', 'il'])),
        options: label(z.string()),
        failedWith: label(z.int()),
        log: label(z.string()),
      }),
    ),
  ),
  warnings: optional(z.array(z.object({ code: z.string(), message: z.string() }))),
  /** Lets a reader size its columns once. It is a hint, and may be wrong. */
  counts: label(z.object({ commands: count, hostCalls: count })),
};

export const headerSchema = z.object(headerFields).partial();
export type FileHeader = z.infer<typeof headerSchema>;

// zod would take a second for a million entries.
const groupValues = z
  .custom<(number | null)[]>(
    (list) =>
      Array.isArray(list) && list.every((value) => value === null || Number.isFinite(value)),
    'Expected a list of numbers',
  )
  .transform((list) => new Float64Array(list.map((value) => value ?? NaN)));

export const workGroupsSchema = z.object({
  command: z.int(),
  shape: z
    .array(z.int().positive())
    .min(1)
    .max(3)
    .transform(([x, y = 1, z = 1]): [number, number, number] => [x, y, z]),
  clock: z.string(),
  start: groupValues,
  duration: groupValues,
  observed: optional(groupValues),
  unit: optional(groupValues),
  local: label(sizes),
  method: label(z.string()),
  runs: label(count),
  timedToPlain: label(z.number()),
  repeatability: label(z.number()),
});

export function checked<Type extends z.ZodType>(
  type: Type,
  value: unknown,
  field: string,
): z.output<Type> {
  const result = type.safeParse(value);
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  const place = [field, ...path.map(String)].filter(Boolean).join('.');
  throw new MalformedJson(`"${place}" is wrong (${message})`);
}
