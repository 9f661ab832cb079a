import { quantile } from '../../base/quantiles.ts';
import { countOf, formatDuration } from '../../base/units.ts';
import { type CommandRow, NONE, TypeCode } from '../../trace/model.ts';
import { commandLabel, deviceOfCommand } from '../commands.ts';
import type { SpanSet } from '../spans.ts';
import type { Finder, Found, ProcessEvidence } from './evidence.ts';

/** No compiler is quicker than this, and a busy machine can delay any launch by about as much. */
const MIN_EXCESS_NS = 10_000_000;
const TIMES_THE_USUAL = 5;
const MIN_SHARE = 0.02;
const MOST_COMPARED = 32;
const REMEMBERED_KINDS = 4096;

interface Kind {
  name: number;
  /** Index into `Trace.traits`. */
  entry: number;
  device: number;
  alike: CommandRow[];
}

/** A part of a launch's life in which a driver may compile. */
interface Stage {
  /** Null where the trace cannot tell. `unless` is when the time cost nothing, or had another cause. */
  spanOf(evidence: ProcessEvidence, row: CommandRow): Span | null;
  needsSameRange?: boolean;
}
type Span = [from: number, to: number, unless?: SpanSet];

const STAGES: Stage[] = [
  {
    spanOf({ trace: { hostCalls }, host, scope }, row) {
      const call = host.callOf.at(row) ?? NONE;
      return call === NONE ? null : [hostCalls.start[call], hostCalls.end[call], scope.working];
    },
  },
  {
    spanOf({ trace: { commands }, starts, scope }, row) {
      const { has } = scope;
      if (!has['wait-lists'] || !has['queue-order'] || starts.followsUnseen[row]) return null;
      if (Number.isNaN(scope.queuedAt[row])) return null;
      const from = Math.max(starts.readyAt[row], commands.submit[row] || -Infinity);
      return [from, commands.start[row], scope.deviceWorking(row)];
    },
  },
  {
    needsSameRange: true,
    spanOf({ trace, scope }, row) {
      // A GPU stamps START itself, when the code is there.
      if (deviceOfCommand(trace, row)?.type === 'gpu') return null;
      const [start, end] = [trace.commands.start[row], trace.commands.end[row]];
      // Sharing the device slows a kernel too.
      return scope.deviceCrowded(row).within(start, end) > (end - start) / 2 ? null : [start, end];
    },
  },
];

function lengthOf(span: Span | null): number {
  return span ? span[1] - span[0] - (span[2]?.within(span[0], span[1]) ?? 0) : NaN;
}

/** The first launches of each kernel with each of its local sizes, on each device. */
function launchesAlike({ trace, scope }: ProcessEvidence): CommandRow[][] {
  const { commands, traits, queues } = trace;
  const { rows } = scope;
  const uses = new Uint8ClampedArray(trace.names.length);
  for (let place = 0; place < rows.length; place++) uses[commands.name[rows[place]]]++;
  const byKey = new Map<string, CommandRow[]>();
  // Loops launch the same few again and again, and need no key each time.
  const latest = new Array<Kind | undefined>(REMEMBERED_KINDS);
  for (let place = 0; place < rows.length; place++) {
    const row = rows[place];
    if (commands.type[row] !== TypeCode.kernel || commands.queue[row] === NONE) continue;
    const name = commands.name[row];
    if (uses[name] < 2) continue;
    const entry = commands.traits[row];
    const { device } = queues[commands.queue[row]];
    const slot = (name * 31 + entry) % REMEMBERED_KINDS;
    let known = latest[slot];
    if (known?.name !== name || known.device !== device || known.entry !== entry) {
      const key = `${name} ${device} ${traits[entry].range?.local?.join()}`;
      known = { name, entry, device, alike: byKey.get(key) ?? [] };
      byKey.set(key, known.alike);
      latest[slot] = known;
    }
    if (known.alike.length <= MOST_COMPARED) known.alike.push(row);
  }
  return [...byKey.values()].filter((alike) => alike.length > 1);
}

function find(evidence: ProcessEvidence): Found[] {
  const { trace, scope, claim } = evidence;
  const rangeOf = (row: CommandRow): string | undefined =>
    trace.traits[trace.commands.traits[row]].range?.global.join();
  const losses = launchesAlike(evidence).flatMap(([first, ...later]) =>
    STAGES.flatMap((stage) => {
      const span = stage.spanOf(evidence, first);
      const firstNs = lengthOf(span);
      if (!span || !(firstNs >= MIN_EXCESS_NS)) return [];
      const laterNs = later
        .filter((row) => !stage.needsSameRange || rangeOf(row) === rangeOf(first))
        .map((row) => lengthOf(stage.spanOf(evidence, row)))
        .filter((ns) => !Number.isNaN(ns));
      // The upper quartile, so that a delay that keeps coming back is not put down to the compiler.
      const usualNs = quantile(laterNs, 0.75);
      const standsOut = firstNs >= usualNs * TIMES_THE_USUAL && firstNs - usualNs >= MIN_EXCESS_NS;
      return standsOut ? [{ row: first, span, usualNs }] : [];
    }),
  );
  for (const { row, span, usualNs } of losses.sort((a, b) => a.span[0] - b.span[0]))
    claim.take(row, span[0], span[1] - Math.round(usualNs), span[2]);
  if (claim.count === 0 || claim.totalNs < scope.activeNs * MIN_SHARE) return [];
  const count = new Set(losses.map(({ row }) => row)).size;
  const { start, end } = trace.commands;
  const scales = new Map(
    losses
      .filter(({ row, span }) => span[0] === start[row] && span[1] === end[row])
      .map(({ row, usualNs }) => [row, usualNs / (end[row] - start[row])]),
  );
  const worst = commandLabel(trace, claim.rows[0]);
  return [
    {
      code: 'first-launch-compilation',
      severity: 'note',
      title: 'First launches probably include compilation',
      evidence:
        count === 1
          ? `The first launch of its kernel and local size, ${worst}, lost ${formatDuration(claim.totalNs)} that later ones did not.`
          : `${countOf(count, 'first launch', 'first launches')} of a kernel, or of a local size, lost ${formatDuration(claim.totalNs)} that later ones did not. The worst, ${worst}, lost ${formatDuration(claim.worstNs)}.`,
      nextStep:
        'Launch each kernel once with each of its local sizes before timing it, and keep the driver’s kernel cache between runs.',
      rows: [...new Set(claim.rows)],
      remedy: {
        change: { cut: claim.spans, scale: (row) => scales.get(row) ?? 1 },
        condition: 'if the kernels were compiled already',
      },
    },
  ];
}

export const firstLaunches: Finder = {
  subject: 'slow first launches',
  needs: ['device-times', 'every-command'],
  find,
};
