/** Builds and launches a kernel's copy, with the three buffers that it takes first. */
import { ClscopeError } from '#core/base/errors.ts';
import {
  EVENT_WORDS,
  MARK_BYTES,
  MODES,
  resultsLayout,
  type Mode,
} from '#core/studies/explain/copy/layout.ts';
import type { KernelCopy } from '#core/studies/explain/copy/model.ts';
import type { Grid } from '#core/studies/explain/counting/grid.ts';
import { Log } from '#core/studies/explain/counting/log.ts';
import { settingsFor, type Placement, type Sample } from '#core/studies/explain/counting/sample.ts';
import { touchedBytes } from '#core/studies/explain/counting/tallies.ts';
import { productOf } from '#core/workload/file/sizes.ts';
import type { Contents, KernelOperation } from '#core/workload/plan/model.ts';
import { vectorLayout } from '#core/workload/program/layout.ts';
import { runOnce, type Launch } from '../work-groups/launch.ts';

/** No workload can give a name with a space. */
const [SETTINGS, RESULTS, LOG] = ['clscope settings', 'clscope results', 'clscope log'];
/** Each memory starts at such a boundary, as drivers align them. */
const ALIGNMENT = 4096;
const MOST_REGISTERS = 255;

export type CopyLaunch = Omit<Launch, 'rates'> & { copy: KernelCopy };

/** Sub-buffers, and a buffer that is passed twice, share their addresses. */
function placementsOf({ copy, kernel, memories }: CopyLaunch): Placement[] {
  const starts = new Map<string, number>();
  let end = 0;
  function startOf(name: string, bytes: number): number {
    if (!starts.has(name)) {
      starts.set(name, end);
      end += (Math.floor(bytes / ALIGNMENT) + 1) * ALIGNMENT;
    }
    return starts.get(name) ?? 0;
  }
  function place(name: string): Placement {
    const memory = memories.find((each) => each.name === name);
    const bytes = memory?.bytes ?? 0;
    if (memory?.kind !== 'sub-buffer') return { bytes, start: startOf(name, bytes) };
    return { bytes, start: place(memory.parent).start + memory.offset };
  }
  return copy.regions.map(({ argument, bytes }, at) => {
    const value = argument === null ? ({ kind: 'local', bytes } as const) : kernel.args[argument];
    if (value.kind === 'memory') return place(value.memory);
    const size = value.kind === 'local' ? value.bytes : 0;
    return { bytes: size, start: startOf(`region ${at}`, size) };
  });
}

export class CopyRunner {
  readonly placements: Placement[];
  private readonly built = new Set<Mode>();

  constructor(private readonly launch: CopyLaunch) {
    this.placements = placementsOf(launch);
  }

  /** Runs every group, and leaves the kernel's output in its buffers. */
  async count(): Promise<{ results: Uint32Array; touchedBytes: number }> {
    const end = Math.max(0, ...this.placements.map(({ start, bytes }) => start + bytes));
    const settings = settingsFor(this.launch.copy, this.regions());
    const results = await this.run('count', settings, Math.ceil(end / MARK_BYTES / 2) + 1);
    return { results, touchedBytes: touchedBytes(this.launch.session.read(LOG, 'device')) };
  }

  /** `wanted` is above the sample's capacity where the log has overflowed. */
  async log(
    mode: Mode,
    sample: Sample,
    grid: Grid,
    runBits = 0,
  ): Promise<{ log: Log; wanted: number }> {
    const { copy } = this.launch;
    const skips = mode === 'trial' || !copy.groupsCooperate;
    const settings = settingsFor(copy, this.regions(), {
      sample,
      groups: grid.groups,
      runBits,
      skips,
    });
    const results = await this.run(mode, settings, sample.capacity * EVENT_WORDS, grid.local);
    const wanted = results[resultsLayout(copy).cursor];
    return {
      log: new Log(this.wordsOf(LOG, Math.min(wanted, sample.capacity) * EVENT_WORDS)),
      wanted,
    };
  }

  /** A run in which no group does anything, for the size of a group that the driver chooses. */
  idle(): Promise<Uint32Array> {
    const { copy, kernel } = this.launch;
    const sample = {
      regular: [],
      extra: [],
      openers: [],
      opening: 0,
      expected: [],
      rates: [],
      capacity: 0,
    };
    const groups = productOf(kernel.range.global);
    return this.run(
      'trial',
      settingsFor(copy, this.regions(), { sample, groups, runBits: 0, skips: true }),
      1,
    );
  }

  release(): void {
    for (const name of [SETTINGS, RESULTS, LOG]) this.launch.session.free(name);
  }

  private regions(): { bytes: number; marks: number }[] {
    return this.placements.map(({ bytes, start }) => ({ bytes, marks: start / MARK_BYTES }));
  }

  private async build(mode: Mode): Promise<string> {
    const { session, device, copy, kernel } = this.launch;
    const name = `clscope ${mode} copy`;
    if (this.built.has(mode)) return name;
    // The copy needs more registers than the kernel, and must still fit the kernel's groups.
    const { registersPerGroup, extensions } = session.devices[device];
    const items = Math.ceil(productOf(kernel.range.local ?? [1]) / 128) * 128;
    const registers = Math.min(
      MOST_REGISTERS,
      Math.floor((registersPerGroup ?? 0) / items / 8) * 8,
    );
    const canLimit = registers > 0 && extensions.includes('cl_nv_compiler_options');
    const options = canLimit ? `${copy.options} -cl-nv-maxrregcount=${registers}` : copy.options;
    const files = [{ path: `${copy.file}.copy`, text: `#define ${MODES[mode]}\n${copy.text}` }];
    try {
      await session.build({ name, code: { kind: 'source', files }, options });
    } catch (error) {
      if (!(error instanceof ClscopeError)) throw error;
      const message =
        'The driver does not build its instrumented copy, which is a fault of clscope.';
      throw new ClscopeError({ kind: 'unsupported', message, detail: error.failure.detail });
    }
    this.built.add(mode);
    return name;
  }

  private async run(
    mode: Mode,
    settings: number[],
    logWords: number,
    local?: number[],
  ): Promise<Uint32Array> {
    const { session, copy, kernel } = this.launch;
    const program = await this.build(mode);
    const { words } = resultsLayout(copy);
    const buffers: [string, number, Contents][] = [
      [SETTINGS, settings.length, { kind: 'values', values: settings }],
      [RESULTS, words, { kind: 'zeros' }],
      [LOG, logWords, { kind: 'zeros' }],
    ];
    for (const [name, length, contents] of buffers)
      await session.allocate({
        kind: 'buffer',
        name,
        bytes: 4 * length,
        element: vectorLayout('uint'),
        contents,
      });
    const operation: KernelOperation = {
      ...kernel,
      program,
      range: { ...kernel.range, local: local ?? kernel.range.local },
      args: [...buffers.map(([memory]) => ({ kind: 'memory' as const, memory })), ...kernel.args],
    };
    await runOnce(this.launch, operation);
    return this.wordsOf(RESULTS, words);
  }

  private wordsOf(memory: string, length: number): Uint32Array {
    const bytes = new Uint8Array(4 * length);
    let filled = 0;
    for (const piece of this.launch.session.read(memory, 'device')) {
      bytes.set(piece.subarray(0, bytes.length - filled), filled);
      filled += piece.length;
      if (filled >= bytes.length) break;
    }
    return new Uint32Array(bytes.buffer);
  }
}
