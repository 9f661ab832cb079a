import { toFailure, type Diagnostic, type Failure } from '#core/base/errors.ts';
import { isCudaFile } from '#core/base/file-kinds.ts';
import type { Inspection } from '#core/protocol/jobs/inspect.ts';
import { changesSince, digested, type Provenance } from '#core/protocol/provenance.ts';
import type { Api } from '#core/workload/device/model.ts';
import { parseWorkload, type WorkloadFile } from '#core/workload/file/parse.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import { programsOf } from '#core/workload/file/programs.ts';
import { defaultOrdering } from '#core/workload/file/resolve.ts';
import { fileInArgument } from '#core/workload/form/argument-syntax.ts';
import type { FilledForm } from '#core/workload/form/fill.ts';
import type { KernelForm, Target } from '#core/workload/form/target.ts';
import { formToWorkloadText } from '#core/workload/form/to-workload.ts';
import type { KernelInfo, ProgramInfo } from '#core/workload/program/model.ts';
import type { Context } from '../base/context.ts';
import type { ViewId } from '../base/layout.ts';
import { Store } from '../base/store.ts';
import {
  followKernel,
  formFor,
  NO_CHOICES,
  onlyNamed,
  recall,
  remember,
  withKernel,
  type Choices,
} from './choices.ts';
import type { Devices } from './devices.ts';
import { Documents, isEdited } from './documents.ts';
import { askWhere, createKernel, createWorkload } from './new-files.ts';
import { Saving } from './saving.ts';

export const DEFAULT_ORDERING = 'in-order';
/** Long enough that a build does not start between two keys of one word. */
const TYPING_PAUSE_MS = 450;
const MOST_DOCUMENTS = 64;

interface WorkbenchState {
  path: string | null;
  /** Of what was typed, the part that fits the source as it stands. A run uses these four. */
  form: KernelForm;
  parameters: Record<string, string>;
  ordering: string;
  repeat: string;
  /** The last text of a workload that could be read, and the last build that worked. */
  workload: WorkloadFile | null;
  inspection: Inspection | null;
  /** The device of that build, as `Devices.choice` names it. */
  builtOn: string | undefined;
  building: boolean;
  /** Why the target, as it stands, cannot be read or built. */
  failure: Failure | null;
  /** The Source view's tab, and a place that it has yet to scroll to. */
  sourceTab: string | null;
  reveal: Diagnostic | null;
}

const NO_TARGET: WorkbenchState = {
  path: null,
  form: {},
  parameters: {},
  ordering: DEFAULT_ORDERING,
  repeat: '',
  workload: null,
  inspection: null,
  builtOn: undefined,
  building: false,
  failure: null,
  sourceTab: null,
  reveal: null,
};

function kernelsOf(inspection: Inspection | null): KernelInfo[] {
  return inspection?.programs.flatMap(({ kernels }) => kernels) ?? [];
}

/** The file that Run runs, with the user's choices for it. It is built again as they change. */
export class Workbench extends Store<WorkbenchState> {
  readonly documents: Documents;
  private readonly saving: Saving;
  private typed = NO_CHOICES;
  /** While a target opens, its half-set state is not built. */
  private opening = 0;
  private attempt = new AbortController();

  constructor(
    private readonly context: Context,
    private readonly devices: Devices,
  ) {
    super(context.changes, NO_TARGET);
    this.documents = new Documents(context);
    this.saving = new Saving(context, this, (copy) => this.moveTo(copy, this.typed));
  }

  start(): void {
    const { changes, api, notices } = this.context;
    changes.watch(
      () => this.buildInputs(),
      () => this.opening === 0 && this.build(TYPING_PAUSE_MS),
    );
    changes.watch(
      () => [this.api, this.devices.state.listing],
      () => this.api && this.devices.turnTo(this.api),
    );
    // So that closing the window asks first.
    changes.watch(
      () => this.documents.unsavedNames,
      () => void api.setUnsavedFiles(this.documents.unsavedNames).catch(notices.reportError),
    );
  }

  get target(): Target | null {
    const { path, form, parameters, workload } = this.state;
    if (path === null) return null;
    const edited = this.documents.state.all.filter(isEdited);
    const edits = Object.fromEntries(edited.map((document) => [document.path, document.text]));
    return workload ? { path, edits, parameters } : { path, edits, form };
  }

  get api(): Api | undefined {
    const { path, workload } = this.state;
    if (path === null || (!workload && kindOfTarget(path) === 'workload')) return undefined;
    const program = workload ? programsOf(workload).at(0)?.paths.at(0) : path;
    return program === undefined ? undefined : isCudaFile(program) ? 'cuda' : 'opencl';
  }

  /** Of the last build that worked, unless that was for another device than the chosen one. */
  get programsOnDevice(): ProgramInfo[] | undefined {
    const { inspection, builtOn } = this.state;
    return builtOn === this.devices.choice ? inspection?.programs : undefined;
  }

  /** What a job that started now would measure. */
  get present(): Provenance | null {
    const { target } = this;
    const chosen = this.devices.chosenIn(this.api);
    if (!target || !chosen) return null;
    const { path, form, parameters } = target;
    const readable = this.documents.state.all.filter(({ failure }) => !failure);
    return {
      measuredAt: '',
      device: {
        name: chosen.name,
        platform: chosen.platform,
        driver: chosen.driver,
        host: chosen.host,
      },
      sources: Object.fromEntries(readable.map(({ path, text }) => [path, text])),
      ...{ path, form, parameters },
    };
  }

  /** What has changed since a result's `measured`. Null if its file is not the one that is open. */
  changesSince(then: Provenance | null): string[] | null {
    const now = this.present;
    if (!then || now?.path !== then.path) return null;
    // A job that began before the first build names no kernel, and takes the one that is pinned next.
    const form = now.form && { ...now.form, kernel: then.form?.kernel && now.form.kernel };
    return changesSince(then, digested({ ...now, form })).map(({ text }) => text);
  }

  /** Builds it, but runs nothing. False if the user would rather keep the edits to another. */
  async open(path: string, view: ViewId = 'source'): Promise<boolean> {
    const { layout, settings, api } = this.context;
    const isOpen = path === this.state.path;
    if (!isOpen && !(await this.saving.confirmLeaving())) return false;
    const opened = isOpen ? undefined : this.switchTo(path, recall(settings, path));
    layout.showView(view);
    await opened;
    if (!this.documents.isBundled(path)) await api.addRecentFile({ path });
    return this.state.path === path;
  }

  /** Shows a place in one of the files of `target`, which is opened if another is open. */
  async showPlace(place: Diagnostic, target = this.state.path): Promise<void> {
    if (target === null || (target !== this.state.path && !(await this.open(target)))) return;
    const { layout, notices } = this.context;
    // A header that has only just been named may not be open yet.
    if (!this.documents.find(place.file)) await this.openNamedFiles();
    layout.showView('source');
    if (this.documents.find(place.file)) return this.set({ sourceTab: place.file, reveal: place });
    const message = `This is on line ${place.line} of ${place.file}, which has no tab here.`;
    notices.show({ tone: 'warning', message, hint: 'Open that file in another editor.' });
  }

  showTab(sourceTab: string): void {
    this.set({ sourceTab, reveal: null });
  }

  updateForm(change: KernelForm): void {
    this.choose({ form: { ...this.typed.form, ...change } });
  }

  /** An empty text leaves the argument to be guessed. */
  setArgument(name: string, text: string): void {
    const args = Object.entries({ ...this.typed.form.args, [name]: text });
    this.updateForm({ args: Object.fromEntries(args.filter(([, typed]) => typed !== '')) });
  }

  chooseKernel(kernel: string): void {
    this.choose(withKernel(this.typed, kernel));
  }

  chooseOrdering(chosenOrdering: string): void {
    this.choose({ chosenOrdering });
  }

  setParameter(name: string, text: string): void {
    this.choose({ parameters: { ...this.typed.parameters, [name]: text } });
  }

  setRepeat(repeat: string): void {
    this.choose({ repeat });
  }

  /** A run builds the target too, so the sidebar need not wait for the build that follows it. */
  adoptPrograms(path: string, programs: ProgramInfo[]): void {
    if (path === this.state.path && !this.state.inspection && programs.length > 0)
      this.adopt({ programs, fileShapes: {} });
  }

  /** Makes a small file that runs, where the user says, and opens it. */
  async create(kind: 'kernel' | 'workload'): Promise<void> {
    if (!(await this.saving.confirmLeaving())) return;
    const path = await (kind === 'kernel' ? createKernel : createWorkload)(this.context.api);
    if (path !== null) await this.moveTo(path, NO_CHOICES);
  }

  async saveAsWorkload(form: FilledForm): Promise<void> {
    const { api } = this.context;
    // A fault in the form should be told before a dialog is opened.
    formToWorkloadText(form, this.state.path ?? '');
    const path = await askWhere(api, 'Save as workload', `${form.kernel.name}.workload.json`);
    if (path === null || !(await this.saving.confirmLeaving())) return;
    // Only now is the program's path sure: saving a sample moves to its copy.
    await api.saveNewTexts([{ path, text: formToWorkloadText(form, this.state.path ?? '', path) }]);
    const { chosenOrdering, repeat } = this.typed;
    await this.moveTo(path, { ...NO_CHOICES, chosenOrdering, repeat });
  }

  save(): Promise<boolean> {
    return this.saving.save();
  }

  /** Acts on the user's answer to a window that is closing. True if it may. */
  async settleEdits(answer: 'save' | 'discard'): Promise<boolean> {
    if (answer === 'save') return this.save();
    this.attempt.abort();
    this.set(NO_TARGET);
    this.documents.close();
    return true;
  }

  /** Replaces the build that is under way, and takes its turn after any measurement. */
  build(delayMs = 0): void {
    if (this.state.path === null) return;
    this.attempt.abort();
    this.attempt = new AbortController();
    this.context.notices.attempt(this.inspect(this.attempt.signal, delayMs));
    if (!this.state.building) this.set({ building: true });
  }

  /** False if it is a workload whose text has a fault. */
  readWorkload(): boolean {
    const document = this.documents.find(this.state.path);
    if (!document || kindOfTarget(document.path) !== 'workload') return true;
    if (document.failure && !isEdited(document)) return true;
    try {
      this.derive({ workload: parseWorkload(document.text, document.path) });
      return true;
    } catch (error) {
      this.set({ failure: toFailure(error) });
      return false;
    }
  }

  /** Opens a file that has just been written. */
  private async moveTo(path: string, typed: Choices): Promise<void> {
    const { layout, settings, api } = this.context;
    remember(settings, path, typed);
    const opened = this.switchTo(path, typed);
    layout.showView('source');
    await opened;
    await api.addRecentFile({ path });
  }

  private async switchTo(path: string, typed: Choices): Promise<void> {
    this.opening++;
    try {
      this.attempt.abort();
      this.documents.close();
      this.typed = typed;
      this.derive({ ...NO_TARGET, path, building: true });
      if (!['spirv', 'binary'].includes(kindOfTarget(path))) await this.documents.open(path);
      this.readWorkload();
      await Promise.all([this.openNamedFiles(), this.devices.listed()]);
    } finally {
      this.opening--;
    }
    this.build();
  }

  private choose(change: Partial<Choices>): void {
    this.typed = { ...this.typed, ...change };
    if (this.state.path !== null) remember(this.context.settings, this.state.path, this.typed);
    this.derive({});
  }

  private derive(change: Partial<WorkbenchState>): void {
    const { workload, inspection } = { ...this.state, ...change };
    const { parameters, chosenOrdering, repeat } = this.typed;
    this.set({
      ...change,
      form: formFor(this.typed, kernelsOf(inspection)),
      parameters: onlyNamed(parameters, Object.keys(workload?.document.parameters ?? {})),
      ordering:
        chosenOrdering ?? (workload ? defaultOrdering(workload.document) : DEFAULT_ORDERING),
      repeat,
    });
  }

  private adopt(inspection: Inspection, change: Partial<WorkbenchState> = {}): void {
    const [before, after] = [this.state.inspection, inspection].map((each) =>
      kernelsOf(each).map(({ name }) => name),
    );
    const typed = this.state.workload ? this.typed : followKernel(this.typed, before, after);
    const hasMoved = typed !== this.typed;
    this.typed = typed;
    this.derive({ ...change, inspection });
    if (hasMoved) this.choose({});
  }

  private buildInputs(): unknown[] {
    const { form, parameters } = this.typed;
    const texts = this.documents.state.all.flatMap(({ text, saved, failure }) => [
      text,
      saved,
      failure?.message,
    ]);
    const files = Object.values(form.args ?? {}).flatMap((text) => fileInArgument(text) ?? []);
    const instance = form.kernel?.endsWith('>') && form.kernel;
    return [form.options, instance || '', files.join(), parameters, this.devices.choice, ...texts];
  }

  /** Opens or watches the files that the target names, and closes those that it no longer does. */
  private async openNamedFiles(): Promise<void> {
    const { documents, target } = this;
    if (!target) return;
    // What keeps them from being found is told by the build.
    const found = await this.context.api.findSources(target).catch(() => null);
    const isCurrent = (): boolean => this.state.path === target.path;
    if (!found || !isCurrent()) return;
    const named = [target.path, ...found.editable, ...found.watched];
    const unnamed = documents.state.all.filter(
      (each) => !named.includes(each.path) && !isEdited(each),
    );
    documents.close(unnamed.map(({ path }) => path));
    await Promise.all(found.editable.slice(0, MOST_DOCUMENTS).map((path) => documents.open(path)));
    const withoutText = [...found.editable.slice(MOST_DOCUMENTS), ...found.watched];
    if (isCurrent()) documents.follow(withoutText, () => this.build(TYPING_PAUSE_MS));
  }

  private async inspect(signal: AbortSignal, delayMs: number): Promise<void> {
    const isOver = (): boolean => signal.aborted;
    await new Promise((resolve) => setTimeout(resolve, delayMs));
    if (isOver()) return;
    const isReadable = this.readWorkload();
    await Promise.all([this.openNamedFiles(), this.devices.listed()]);
    const { target } = this;
    if (isOver() || !target) return;
    if (!isReadable) return this.set({ building: false });

    const request = { device: this.devices.choice, target };
    const built = await this.context.jobs.run('inspect', request, { signal });
    if (isOver()) return;
    if (!built.ok) return this.set({ building: false, failure: built.failure });
    const failure = await this.faultInSteps(built.result.programs, signal);
    if (!isOver()) this.adopt(built.result, { building: false, failure, builtOn: request.device });
  }

  /** A workload whose programs build may still name a buffer or an argument that does not exist. */
  private async faultInSteps(
    programs: ProgramInfo[],
    signal: AbortSignal,
  ): Promise<Failure | null> {
    const { workload, parameters } = this.state;
    if (!workload) return null;
    const device = this.devices.state.chosen ?? undefined;
    const question = { workload, programs, device, parameters, maxNodes: 0 };
    const outcome = await this.context.runTask('graph', question, { signal });
    return outcome.ok ? null : outcome.failure;
  }
}
