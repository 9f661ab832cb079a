/** Joins a range's outline, from one run of a program, with its data, from another. */
import { inputError } from '../../base/errors.ts';
import { countOf, formatCount } from '../../base/units.ts';
import type { SavedRange } from '../../capture/recorder/captured.ts';
import { formProgram } from '../form/to-workload.ts';
import { RangeMemories } from './range-memories.ts';
import { RangeSteps, type CommandAsStep } from './range-steps.ts';
import { INDEPENDENT, type OutlineEntry, type RangeOutline } from './request.ts';
import { signatureOf } from './second-run.ts';
import { checkedDocument, CODE_SUFFIXES, type RecordedWorkload } from './written.ts';

type CommandEntry = Extract<OutlineEntry, { kind: 'command' }>;
type Fields = Record<string, unknown>;

/** Why what was saved is not the range of the outline, as a clause; null if it is. */
export function whyNotTheRange(
  { entries }: RangeOutline,
  { commands, end }: SavedRange,
): string | null {
  const wanted = entries.filter((entry) => entry.kind === 'command');
  const differs = 'the program’s second run differed from the first';
  for (const [place, { type, name, launch }] of commands.slice(0, wanted.length).entries()) {
    const [was, is] = [wanted[place].signature, signatureOf(type, name, launch?.range.global)];
    if (was !== is && (launch || type !== 'kernel'))
      return `${differs}: command ${formatCount(place + 1)} of the range was ${is}, not ${was}`;
  }
  if (!end)
    return `${differs}: it ended after ${countOf(commands.length, 'command')} of the range’s ${formatCount(wanted.length)}`;
  if (!end.problem) return null;
  const at = wanted.at(end.count);
  return at ? `at ${at.signature} (${at.site}), ${end.problem}` : end.problem;
}

/** Puts the steps on their queues, with their waits. A step is named only where it must be. */
class StepList {
  readonly steps: Fields[] = [];
  hasIterations = false;
  /** For each command, the step that has finished once it has; none for one before all steps. */
  private readonly standIns: (CommandAsStep | undefined)[] = [];
  private readonly latestOnQueue: (CommandAsStep | undefined)[] = [];
  private readonly made: CommandAsStep[] = [];
  private readonly references: { fields: Fields; key: string; to: CommandAsStep[] }[] = [];
  private readonly latestNamed = new Map<string, CommandAsStep>();
  private readonly hidden = new Set<CommandAsStep>();

  constructor(private readonly queues: RangeOutline['queues']) {}

  addCommand(
    { queue, waitsFor, site }: CommandEntry,
    given: CommandAsStep | null,
    type: string,
  ): void {
    let step = given;
    if (!step && (waitsFor.length > 0 || this.queues[queue].outOfOrder)) {
      const kind = type === 'barrier' ? type : 'marker';
      step = { name: kind, fields: { [kind]: kind } };
    }
    if (step) {
      if (this.queues.length > 1) step.fields.queue = `queue${queue + 1}`;
      this.refer(step.fields, 'waitFor', waitsFor);
      step.fields.site = site;
      this.steps.push(step.fields);
      this.made.push(step);
      this.latestNamed.set(step.name, step);
      this.latestOnQueue[queue] = step;
    }
    this.standIns.push(this.latestOnQueue[queue]);
  }

  addHost(entry: Exclude<OutlineEntry, CommandEntry>): void {
    if (entry.kind === 'work')
      return void this.steps.push({ hostMs: Math.round(entry.ns / 1e3) / 1e3 });
    if (entry.kind === 'flush') {
      const latest = this.latestOnQueue[entry.queue];
      if (latest) latest.fields.then = 'flush';
      return;
    }
    const fields: Fields = {};
    if (!this.refer(fields, 'wait', entry.commands)) return;
    const downloads = entry.commands.some((each) => 'read' in (this.standIns[each]?.fields ?? {}));
    if (entry.isAlways) {
      fields.always = true;
    } else if (entry.endsIteration && downloads) {
      fields.needed = `${INDEPENDENT} ? 0 : 1`;
      this.hasIterations = true;
    }
    this.steps.push(Object.assign(fields, { site: entry.site }));
  }

  /** A name means the latest step that has it, so one that a later step hides gets its own. */
  finish(): Fields[] {
    for (const [index, step] of this.made.entries()) {
      if (!this.hidden.has(step)) continue;
      const key =
        step.name in step.fields && /^(marker|barrier)$/.test(step.name) ? step.name : 'name';
      step.fields[key] = step.name = `${step.name} #${index + 1}`;
    }
    for (const { fields, key, to } of this.references) fields[key] = to.map(({ name }) => name);
    return this.steps;
  }

  private refer(fields: Fields, key: string, commands: number[]): boolean {
    const to = [...new Set(commands.flatMap((each) => this.standIns[each] ?? []))];
    for (const step of to) if (this.latestNamed.get(step.name) !== step) this.hidden.add(step);
    if (to.length > 0) this.references.push({ fields, key, to });
    return to.length > 0;
  }
}

/** Its files' names begin with `stem`. An error's message is a clause. */
export function rangeWorkload(
  outline: RangeOutline,
  saved: SavedRange,
  stem: string,
  readFile: (name: string) => Uint8Array,
): RecordedWorkload & { differences: string[] } {
  const programNames =
    saved.programs.length > 1 ? saved.programs.map((_, at) => `program${at + 1}`) : [];
  const code = saved.programs.map((program, at) => ({
    name: [stem, programNames.at(at), 'captured', CODE_SUFFIXES[program.codeKind]]
      .filter(Boolean)
      .join('.'),
    program,
  }));
  const programs = code.map(({ name, program }) => formProgram(name, program.options.trim()));
  const memories = new RangeMemories(saved, stem, [INDEPENDENT]);
  const writer = new RangeSteps(saved, memories, programNames, readFile);
  const list = new StepList(outline.queues);
  let place = 0;
  for (const entry of outline.entries) {
    if (entry.kind !== 'command') {
      list.addHost(entry);
      continue;
    }
    const command = saved.commands[place++];
    list.addCommand(entry, writer.of(command), command.type);
  }
  if (memories.data.length + code.length === 0) throw inputError('it moves and computes nothing');

  const differences = [...outline.differences, ...writer.differences];
  const document = checkedDocument({
    title: outline.title,
    parameters: list.hasIterations ? { [INDEPENDENT]: 0 } : {},
    ...(programs.length === 1 && { program: programs[0] }),
    programs: Object.fromEntries(programNames.map((name, at) => [name, programs[at]])),
    buffers: memories.buffers,
    images: memories.images,
    queues: Object.fromEntries(
      outline.queues.map((queue, at) => [`queue${at + 1}`, queue.outOfOrder ? queue : {}]),
    ),
    ordering: 'as-written',
    recorded: {
      device: outline.device,
      elapsedMs: Math.round(outline.elapsedNs / 1e3) / 1e3,
      ...(differences.length > 0 && { differences }),
    },
    steps: list.finish(),
  });
  return { document, code, data: memories.data, differences };
}
