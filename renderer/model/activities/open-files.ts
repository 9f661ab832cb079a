import { fileName } from '#core/base/paths.ts';
import { whileBusy } from '../../platform/busy.ts';
import { api } from '../../platform/api.ts';
import { showView } from '../base/layout.ts';
import { notify, reportError, reportFailure } from '../base/notices.ts';
import { useRuns, type Run } from './runs.ts';
import { openTarget } from '../workbench/workbench.ts';
import { createRun, discardRun, loadRun } from './actions.ts';

const PROGRAM_EXTENSIONS = ['cl', 'ocl', 'spv', 'bin', 'ptx', 'pocl', 'jsonc', 'cu', 'cuh'];
const TRACE_EXTENSIONS = ['json', 'gz'];
/** These put every figure in doubt, so they are not left to the list of findings. */
const DAMAGE_WARNINGS = ['cut-off', 'damaged-gzip'];

/** Any other file is taken for a trace, whose format its content tells. */
function isTarget(path: string): boolean {
  const endings = [...PROGRAM_EXTENSIONS, 'workload.json'];
  return endings.some((ending) => path.toLowerCase().endsWith(`.${ending}`));
}

/** Null if it could not be read, which the user is told. */
export async function openTrace(path: string): Promise<Run | null> {
  const { runs, activeId } = useRuns.getState();
  const { id } = createRun(fileName(path), { kind: 'file', path }, 'loading');
  const run = await loadRun(id);
  if (run?.failure && run.status === 'failed') {
    const { failure } = run;
    const named = failure.message.includes(run.title);
    reportFailure(named ? failure : { ...failure, message: `${run.title}: ${failure.message}` });
    if (useRuns.getState().activeId === id) useRuns.setState({ activeId });
    discardRun(id);
    return null;
  }
  if (!run) return null;
  const damage = run.trace?.warnings.find(({ code }) => DAMAGE_WARNINGS.includes(code));
  if (damage)
    notify({ tone: 'warning', message: `${run.title} is not whole.`, hint: damage.message });
  // A run from a file is read from it again whenever it is wanted, so the older entry is a double.
  for (const { id, source } of runs)
    if (source.kind === 'file' && source.path === path) discardRun(id);
  await api.addRecentFile({ path });
  return run;
}

async function openFile(path: string): Promise<void> {
  if (isTarget(path)) return openTarget(path);
  showView('timeline');
  await openTrace(path);
}

/** Opens each as what it is, and runs nothing. */
export async function openFiles(paths: string[]): Promise<void> {
  const openEach = async (): Promise<void> => {
    for (const path of paths) await openFile(path).catch(reportError);
  };
  await whileBusy(openEach());
}

export async function chooseAndOpenFiles(): Promise<void> {
  const filters = [
    {
      name: 'Kernels, workloads and traces',
      extensions: [...PROGRAM_EXTENSIONS, ...TRACE_EXTENSIONS],
    },
    { name: 'All files', extensions: ['*'] },
  ];
  await openFiles(await api.chooseFiles({ title: 'Open', kind: 'files', filters }));
}
