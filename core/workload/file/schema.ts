/** The workload format. Its types, its checks and the published JSON Schema all come from here. */
import * as z from 'zod';
import type { ImageType } from '../plan/model.ts';
import { CHANNEL_ORDERS, CHANNEL_TYPES, IMAGE_TYPES } from '../plan/images.ts';
import { WORKLOAD_LIMITS } from '../plan/limits.ts';

export const WORKLOAD_VERSION = 1;

const quantity = z
  .union([z.number(), z.string()])
  .meta({ id: 'quantity', description: 'A number, or arithmetic such as "4M / chunks".' });
export type Quantity = z.infer<typeof quantity>;

const identifier = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, 'A name has letters, digits and "_", and starts with no digit.');
const sizes = z
  .union([quantity, z.array(quantity).min(1).max(3)])
  .meta({ id: 'sizes', description: 'One to three sizes: "n", ["w", "h"] or "1024x768".' });
export type Sizes = z.infer<typeof sizes>;
const slice = z
  .string()
  .meta({ id: 'slice', description: 'A buffer or an image, or elements of a buffer: "a[0:n/2]".' });
const oneOrMore = z.union([z.string(), z.array(z.string()).min(1)]);

export type WrittenValue =
  number | string | boolean | null | WrittenValue[] | { [field: string]: WrittenValue };
const value: z.ZodType<WrittenValue> = z
  .lazy(() =>
    z.union([
      z.number(),
      z.string(),
      z.boolean(),
      z.null(),
      z.array(value),
      z.record(z.string(), value),
    ]),
  )
  .meta({
    id: 'value',
    description: 'A number, arithmetic, a vector [1, 2] or a struct {"n": 3}.',
  });

const contents = z
  .union([
    z.enum(['zeros', 'ones', 'iota', 'random']),
    z.array(value).min(1).describe('Elements, repeated to fill the buffer.'),
    z.strictObject({
      random: z.array(quantity).length(2).optional().describe('The least and the greatest value.'),
      seed: quantity.optional(),
    }),
    z.strictObject({
      file: z.string().describe('Raw bytes, .npy, .npz, PNG, or numbers as text.'),
      array: z.string().optional().describe('Which array of a .npz file.'),
    }),
  ])
  .meta({ id: 'contents' });
export type WrittenContents = z.infer<typeof contents>;

const expected = {
  expect: contents.optional().describe('What it must hold after a run.'),
  tolerance: z.number().nonnegative().optional().describe('The relative error that is allowed.'),
};

const buffer = z
  .union([
    z.strictObject({
      type: z.string().describe('A built-in type, or a typedef or struct of the program.'),
      count: quantity.optional().describe('In elements. A list or a file gives its own.'),
      bytes: z
        .int()
        .positive()
        .optional()
        .describe('In place of a count. Where whole elements do not fill it, the type is uchar.'),
      contents: contents.optional(),
      host: z
        .enum(['pageable', 'pinned'])
        .optional()
        .describe('It lies on the host alone, for the "from" and "into" of transfers.'),
      ...expected,
    }),
    z.strictObject({ part: slice.describe('Makes a sub-buffer: "a[0:n/2]".'), ...expected }),
  ])
  .meta({ id: 'buffer' });
export type WrittenBuffer = z.infer<typeof buffer>;

const image = z.strictObject({
  type: z.enum(Object.keys(IMAGE_TYPES) as ImageType[]).optional(),
  size: sizes.optional().describe('Width, height, and depth or layers. A PNG gives its own.'),
  order: z.enum([...CHANNEL_ORDERS.keys()]).optional(),
  channelType: z.enum([...CHANNEL_TYPES.keys()]).optional(),
  contents: contents.optional(),
  ...expected,
});
export type WrittenImage = z.infer<typeof image>;

export const samplerSchema = z.strictObject({
  normalized: z.boolean().default(false),
  addressing: z
    .enum(['none', 'clamp-to-edge', 'clamp', 'repeat', 'mirrored-repeat'])
    .default('clamp-to-edge'),
  filter: z.enum(['nearest', 'linear']).default('nearest'),
});

const options = z.string().optional().describe('Build options. {n} is replaced by its value.');
const program = z
  .union([
    oneOrMore,
    z.strictObject({ source: oneOrMore, options }),
    z.strictObject({ spirv: z.string(), options }),
    z.strictObject({ binary: z.string(), options }),
  ])
  .meta({ id: 'program', description: 'Paths count from the folder of this file.' });
export type WrittenProgram = z.infer<typeof program>;

const site = z.string().optional().describe('The call that made it in a recorded program.');

const placed = {
  name: z.string().optional().describe('Its name on the timeline and in "waitFor".'),
  device: quantity.optional().describe('Which of the devices runs it, from 0.'),
  queue: z.string().optional().describe('Under as-written: one of "queues".'),
  waitFor: oneOrMore.optional().describe('Under as-written: the latest steps of these names.'),
  then: z
    .enum(['flush', 'finish'])
    .optional()
    .describe('Under as-written: what the host does next.'),
  site,
};
const unnamed = z.object(placed).omit({ name: true }).shape;

const kernelStep = z.strictObject({
  kernel: z.string(),
  program: z.string().optional().describe('Needed where several programs have this kernel.'),
  global: sizes,
  local: sizes.optional(),
  offset: sizes.optional(),
  args: z
    .union([z.record(z.string(), value), z.array(value)])
    .optional()
    .describe('By name or by position. One left out takes the buffer or parameter of its name.'),
  reads: z.array(slice).optional().describe("Replaces what the kernel's signature implies."),
  writes: z.array(slice).optional().describe("Replaces what the kernel's signature implies."),
  operations: quantity.optional().describe('Arithmetic operations in a launch, for GFLOP/s.'),
  bytes: quantity.optional().describe('Bytes that a launch moves, for GB/s.'),
  ...placed,
});
export type KernelStep = z.infer<typeof kernelStep>;

const commandSteps = [
  kernelStep,
  z.strictObject({ write: slice, from: slice.optional(), ...placed }),
  z.strictObject({ read: slice, into: slice.optional(), ...placed }),
  z.strictObject({ copy: slice, to: slice, ...placed }),
  z.strictObject({ fill: slice, value: value.optional(), ...placed }),
  z.strictObject({
    map: slice,
    access: z.enum(['read', 'write', 'read-write']).optional(),
    ...placed,
  }),
  z.strictObject({ unmap: slice, ...placed }),
  z.strictObject({ marker: z.string(), ...unnamed }),
  z.strictObject({ barrier: z.string(), ...unnamed }),
  z.strictObject({
    user: z.string().describe('A user event, which the host completes after the delay.'),
    delayMs: quantity,
    status: z.int().min(-1000).max(0).optional().describe('Below 0, it fails what waits for it.'),
  }),
] as const;
export type CommandStep = z.infer<(typeof commandSteps)[number]>;

const hostSteps = [
  z.strictObject({
    wait: oneOrMore.describe(
      'The host waits for the latest steps of these names. Other orderings than as-written wait only for the downloads among them.',
    ),
    needed: quantity.optional().describe('0 if the host can go on without those downloads.'),
    always: z.boolean().optional().describe('Other orderings wait here for all steps so far.'),
    site,
  }),
  z.strictObject({ hostMs: quantity.describe('The host is busy for this long.') }),
] as const;
export type HostStep = z.infer<(typeof hostSteps)[number]>;

export function isHostStep(step: WrittenStep): step is HostStep {
  return 'wait' in step || 'hostMs' in step;
}

export interface LoopStep {
  repeat: Quantity;
  as?: string;
  steps: WrittenStep[];
}
export interface ChunksStep {
  chunks: Quantity;
  as?: string;
  split?: string[];
  buffers?: Record<string, WrittenBuffer>;
  steps: WrittenStep[];
}
export type WrittenStep = CommandStep | HostStep | LoopStep | ChunksStep;

export function kernelStepsIn(steps: readonly WrittenStep[]): KernelStep[] {
  return steps.flatMap((step) =>
    'steps' in step ? kernelStepsIn(step.steps) : 'kernel' in step ? [step] : [],
  );
}

const steps: z.ZodType<WrittenStep[]> = z.lazy(() => z.array(step).min(1)).meta({ id: 'steps' });
const counter = identifier.optional().describe('A name for the number of the turn, from 0.');
const step: z.ZodType<WrittenStep> = z.union([
  ...commandSteps,
  ...hostSteps,
  z.strictObject({ repeat: quantity, as: counter, steps }),
  z.strictObject({
    chunks: quantity,
    as: counter,
    split: z.array(z.string()).optional().describe("Buffers that stand for the chunk's part."),
    buffers: z.record(identifier, buffer).optional().describe('Each chunk gets its own of these.'),
    steps,
  }),
]);

export const workloadSchema = z
  .strictObject({
    $schema: z.string().optional(),
    version: z.literal(WORKLOAD_VERSION).optional(),
    title: z.string().optional(),
    description: z.string().optional(),
    parameters: z.record(identifier, quantity).optional(),
    tune: z
      .strictObject({
        set: z
          .record(identifier, z.array(quantity).min(1))
          .optional()
          .describe('For each parameter, the values to try where no others are asked for.'),
        where: z
          .array(z.string())
          .optional()
          .describe('Conditions that every configuration must meet: "tile % width == 0".'),
      })
      .optional()
      .describe('What `clscope tune` tries.'),
    program: program.optional(),
    programs: z.record(z.string(), program).optional(),
    devices: z.int().min(1).max(WORKLOAD_LIMITS.devices).optional(),
    buffers: z.record(identifier, buffer).optional(),
    images: z.record(identifier, image).optional(),
    queues: z
      .record(
        z.string(),
        z.strictObject({ outOfOrder: z.boolean().optional(), device: quantity.optional() }),
      )
      .optional()
      .describe('The queues of the as-written ordering.'),
    ordering: z.string().optional().describe('The ordering to use when none is chosen.'),
    recorded: z
      .strictObject({
        device: z.string(),
        elapsedMs: z.number().nonnegative(),
        differences: z.array(z.string()).optional().describe('What the steps cannot express.'),
      })
      .optional()
      .describe('Where the steps are a range of a recorded program: how it ran there.'),
    steps,
  })
  .meta({ title: 'clscope workload' });
export type WorkloadDocument = z.infer<typeof workloadSchema>;
