/** The file that Run runs, and the user's choices for it. `renderer/target/` keeps it current. */
import { create } from 'zustand';
import type { Diagnostic, Failure } from '#core/base/errors.ts';
import type { Inspection } from '#core/protocol/jobs/inspect.ts';
import type { KernelForm, Target } from '#core/workload/form/target.ts';
import type { WorkloadFile } from '#core/workload/file/parse.ts';
import { whileBusy } from '../../platform/busy.ts';
import type { ViewId } from '../../shell/views.ts';
import { isEdited, useDocuments } from './documents.ts';
import { showView } from '../base/layout.ts';

export interface Choices {
  /** Only what the user has typed. The rest is guessed. */
  form: KernelForm;
  /** The forms of the program's other kernels, kept for when one is chosen again. */
  otherForms: Record<string, KernelForm>;
  parameters: Record<string, string>;
  /** Null for the workload's own. */
  chosenOrdering: string | null;
  repeat: string;
}

export interface Workbench extends Choices {
  path: string | null;
  /** The ordering that a run will use. */
  ordering: string;
  /** The last text of a workload that could be read, and the last build that worked. */
  workload: WorkloadFile | null;
  inspection: Inspection | null;
  building: boolean;
  /** Why the target, as it stands, cannot be read or built. */
  failure: Failure | null;
  /** The Source view's tab, and a place that it has yet to scroll to. */
  sourceTab: string | null;
  reveal: Diagnostic | null;
}

export const DEFAULT_ORDERING = 'in-order';

export const NO_TARGET: Workbench = {
  path: null,
  form: {},
  otherForms: {},
  parameters: {},
  chosenOrdering: null,
  repeat: '',
  ordering: DEFAULT_ORDERING,
  workload: null,
  inspection: null,
  building: false,
  failure: null,
  sourceTab: null,
  reveal: null,
};

export const useWorkbench = create<Workbench>(() => NO_TARGET);

export function currentTarget(): Target | null {
  const { path, form, parameters, workload } = useWorkbench.getState();
  if (path === null) return null;
  const edited = useDocuments.getState().documents.filter(isEdited);
  const edits = Object.fromEntries(edited.map((document) => [document.path, document.text]));
  return workload ? { path, edits, parameters } : { path, edits, form };
}

export function updateForm(change: KernelForm): void {
  useWorkbench.setState(({ form }) => ({ form: { ...form, ...change } }));
}

/** Sizes and arguments belong to a kernel, and build options to the whole program. */
export function chooseKernel(kernel: string, previous: string): void {
  useWorkbench.setState(({ form, otherForms }) => ({
    form: { ...otherForms[kernel], kernel, options: form.options },
    otherForms: { ...otherForms, [previous]: form },
  }));
}

export function chooseOrdering(ordering: string): void {
  useWorkbench.setState({ ordering, chosenOrdering: ordering });
}

export function showSource(reveal: Diagnostic): void {
  useWorkbench.setState({ sourceTab: reveal.file, reveal });
  showView('source');
}

/** The first screen has no use for the workload parser, so it is loaded with the first target. */
const loadActions = () => whileBusy(import('./actions.ts'));

/** Builds it, but runs nothing. Unsaved edits to another target are asked about first. */
export async function openTarget(path: string, view: ViewId = 'source'): Promise<void> {
  return (await loadActions()).open(path, view);
}

export interface RunOptions {
  /** Measure work-group times too. The default is to do so while their view is showing. */
  workGroups?: boolean | string;
}

export async function runTarget(options: RunOptions = {}): Promise<void> {
  return (await loadActions()).run(options);
}
