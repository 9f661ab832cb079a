import { fileName } from '#core/base/paths.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import { parseSize } from '#core/workload/file/sizes.ts';
import { registerCommands } from '../base/commands.ts';
import { api } from '../../platform/api.ts';
import { isBundled, watchFile } from './files.ts';
import { confirmLeavingEdits, setUnsavedEdits } from './unsaved.ts';
import { startRun } from '../activities/actions.ts';
import { currentDevice, deviceKey, devicesListed, findDevice, useDevices } from './devices.ts';
import {
  closeDocuments,
  isEdited,
  openDocument,
  revertDocument,
  useDocuments,
} from './documents.ts';
import { showView, useLayout } from '../base/layout.ts';
import { isRunning, useRuns } from '../activities/runs.ts';
import {
  currentTarget,
  DEFAULT_ORDERING,
  NO_TARGET,
  useWorkbench,
  type Choices,
  type RunOptions,
} from './workbench.ts';
import type { ViewId } from '../../shell/views.ts';
import { buildAgain, buildIfChanged, cancelBuild, openNamedFiles, readWorkload } from './build.ts';
import { recall, remember } from './remembered.ts';
import { saveEdits } from './save.ts';

const VIEWS_OF_A_RUN: ViewId[] = ['timeline', 'work-groups', 'bandwidth'];

/** While a target opens, its half-set state is neither built nor remembered. */
let opening = 0;
let stopWatchingBinary: (() => void) | undefined;

/** Makes the file the target, without asking about unsaved edits. */
async function switchTo(path: string, choices?: Choices): Promise<void> {
  opening++;
  try {
    cancelBuild();
    closeDocuments();
    stopWatchingBinary?.();
    const { device, ...remembered } = { device: undefined, ...recall(path), ...choices };
    const ordering = remembered.chosenOrdering ?? DEFAULT_ORDERING;
    useWorkbench.setState({ ...NO_TARGET, ...remembered, path, ordering, building: true });

    if (['spirv', 'binary'].includes(kindOfTarget(path))) {
      stopWatchingBinary = watchFile(path, buildAgain);
    } else {
      await openDocument(path);
    }
    readWorkload();
    await Promise.all([openNamedFiles(), devicesListed()]);
    const chosen = findDevice(device);
    if (chosen && useWorkbench.getState().path === path) useDevices.setState({ chosen });
  } finally {
    opening--;
  }
  buildAgain();
}

export async function open(path: string, view: ViewId): Promise<void> {
  const isOpen = path === useWorkbench.getState().path;
  if (!isOpen && !(await confirmLeavingEdits())) return;
  const opened = isOpen ? undefined : switchTo(path);
  showView(view);
  await opened;
  if (!isBundled(path)) await api.addRecentFile({ path });
}

function choices(): Choices {
  const { form, otherForms, parameters, chosenOrdering, repeat } = useWorkbench.getState();
  return { form, otherForms, parameters, chosenOrdering, repeat };
}

/** "saxpy · local 64": what tells this run from the others in the list, such as the one before tuning. */
function runTitle(path: string): string {
  const { form, inspection, workload, ordering } = useWorkbench.getState();
  const kernel = workload ? undefined : (form.kernel ?? inspection?.programs[0]?.kernels[0]?.name);
  const name = kernel ?? fileName(path).replace(/(\.workload)?\.\w+$/i, '');
  const typed = workload ? [] : [form.local && `local ${form.local}`, form.options].filter(Boolean);
  const isImplied = typed.length > 0 && ordering === DEFAULT_ORDERING;
  return [name, ...typed, ...(isImplied ? [] : [ordering])].join(' · ').slice(0, 200);
}

export async function run(options: RunOptions): Promise<void> {
  await devicesListed();
  readWorkload();
  const target = currentTarget();
  if (!target || isRunning()) return;
  const { ordering, repeat } = useWorkbench.getState();
  const { view, welcome } = useLayout.getState();
  const request = {
    device: currentDevice(),
    target,
    ordering,
    repeat: repeat.trim() === '' ? undefined : parseSize(repeat),
    workGroups: options.workGroups ?? (view === 'work-groups' || undefined),
  };
  showView(!welcome && VIEWS_OF_A_RUN.includes(view) ? view : 'timeline');
  cancelBuild();
  await startRun(request, runTitle(target.path));
}

/** A run builds what the cancelled build would have, so the sidebar need not wait for its end. */
function adoptProgramsOfRun(): void {
  const { path, inspection } = useWorkbench.getState();
  const running = useRuns.getState().runs.find(({ status }) => status === 'running');
  if (inspection || running?.source.kind !== 'run' || running.programs.length === 0) return;
  if (running.source.request.target.path !== path) return;
  useWorkbench.setState({
    inspection: { programs: running.programs, sources: [], fileShapes: {} },
  });
}

const save = () => saveEdits((copy) => switchTo(copy, choices()));
const editedDocuments = () => useDocuments.getState().documents.filter(isEdited);

const discard = () => editedDocuments().forEach(({ path }) => revertDocument(path));

function onChange(): void {
  if (opening === 0) buildIfChanged();
}

function rememberChoices(): void {
  const { path } = useWorkbench.getState();
  const { chosen } = useDevices.getState();
  if (path === null || opening > 0) return;
  remember({ path, device: chosen ? deviceKey(chosen) : undefined, ...choices() });
}

useWorkbench.subscribe((now, before) => {
  if (
    Object.keys(choices()).some((key) => now[key as keyof Choices] !== before[key as keyof Choices])
  ) {
    rememberChoices();
    onChange();
  }
});
useDevices.subscribe((now, before) => {
  if (now.chosen === before.chosen) return;
  rememberChoices();
  onChange();
});
useDocuments.subscribe(() => {
  setUnsavedEdits({
    fileNames: editedDocuments().map(({ path }) => fileName(path)),
    save,
    discard,
  });
  onChange();
});
useRuns.subscribe(() => {
  adoptProgramsOfRun();
  onChange();
});

registerCommands([
  {
    id: 'file.save-source',
    title: 'Save Source',
    section: 'Save',
    menu: 'File',
    keys: ['Mod+S'],
    enabled: () => editedDocuments().length > 0 || useLayout.getState().view === 'source',
    run: save,
  },
]);
