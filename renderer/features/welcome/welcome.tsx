import { ChartGantt, CircleDot, FileText, FolderOpen, Play, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { fileName, folderOf } from '#core/base/paths.ts';
import { countOf } from '#core/base/units.ts';
import { SAMPLES, type Sample } from '#core/workload/file/samples.ts';
import { runCommand } from '../../model/base/commands.ts';
import { Banner } from '../../ui/components/banner.tsx';
import { Button } from '../../ui/components/button.tsx';
import { whileBusy } from '../../platform/busy.ts';
import { startup } from '../../platform/api.ts';
import { stopRuns } from '../../model/activities/actions.ts';
import { openFiles } from '../../model/activities/open-files.ts';
import { useDevices } from '../../model/workbench/devices.ts';
import { recoveredDrafts } from '../../model/workbench/documents.ts';
import { showView } from '../../model/base/layout.ts';
import { notify, reportError } from '../../model/base/notices.ts';
import { useRecentFiles } from '../../model/app/recent-files.ts';
import { isRunning, useRuns } from '../../model/activities/runs.ts';
import { openTarget, runTarget, useWorkbench } from '../../model/workbench/workbench.ts';
import { EXAMPLES } from './examples.ts';
import styles from './welcome.module.css';

const MOST_RECENT_FILES = 6;

function act(work: Promise<unknown>): void {
  whileBusy(work).catch(reportError);
}

function pathIn(folder: string, file: string): string {
  return [folder, ...file.split('/')].join(startup.platform === 'win32' ? '\\' : '/');
}

function stopRunsAndWait(): Promise<void> {
  return new Promise((resolve) => {
    const check = (): void => {
      if (isRunning()) return;
      unsubscribe();
      resolve();
    };
    const unsubscribe = useRuns.subscribe(check);
    stopRuns();
    check();
  });
}

/** Without a device the sample can still be read. */
async function runSample({ file, title, view }: Sample): Promise<void> {
  const path = pathIn(startup.samplesFolder, file);
  await openTarget(path, 'timeline');
  if (useWorkbench.getState().path !== path) return;
  if (!useDevices.getState().chosen) return showView('source');
  const run = () => runTarget({ workGroups: view === 'work-groups' || undefined });
  if (!isRunning()) return run();
  notify({
    tone: 'warning',
    message: `${title} is open, but another run is under way.`,
    hint: 'Two at once would spoil each other’s times.',
    action: { label: 'Stop it and run', run: () => act(stopRunsAndWait().then(run)) },
  });
}

function shortFolder(path: string): string {
  const folder = folderOf(path);
  const { homeFolder } = startup;
  return `${folder}/`.startsWith(`${homeFolder}/`) ? `~${folder.slice(homeFolder.length)}` : folder;
}

export function Welcome(): ReactNode {
  const recent = useRecentFiles((state) => state.paths).slice(0, MOST_RECENT_FILES);
  const runCount = useRuns((state) => state.runs.length);
  return (
    <main className={styles.welcome}>
      <Notices />
      <div className={styles.page}>
        <div className={styles.start}>
          <div>
            <p className={styles.brand}>
              <Logo /> clscope
            </p>
            <p className={styles.muted}>See where an OpenCL program’s time goes.</p>
          </div>
          <Group title="Start">
            <Entry icon={FolderOpen} title="Open a file…" onClick={() => runCommand('file.open')}>
              A kernel, a workload or a trace.
            </Entry>
            <Entry
              icon={CircleDot}
              title="Record a program…"
              onClick={() => runCommand('run.record')}
            >
              Any OpenCL program, unchanged.
            </Entry>
            {runCount > 0 && (
              <Entry icon={ChartGantt} title="Earlier runs" onClick={() => showView('timeline')}>
                {countOf(runCount, 'run')} kept.
              </Entry>
            )}
          </Group>
          {recent.length > 0 && (
            <Group title="Recent files">
              {recent.map((path) => (
                <li key={path}>
                  <button
                    type="button"
                    className={styles.file}
                    title={path}
                    onClick={() => act(openFiles([path]))}
                  >
                    <FileText aria-hidden />
                    <span>{fileName(path)}</span>
                    <span className={styles.muted}>{shortFolder(path)}</span>
                  </button>
                </li>
              ))}
            </Group>
          )}
          <Group title="Example recordings">
            {EXAMPLES.map(({ file, title, sentence, view }) => (
              <Entry
                key={file}
                icon={ChartGantt}
                title={title}
                onClick={() =>
                  act(openFiles([pathIn(startup.examplesFolder, file)]).then(() => showView(view)))
                }
              >
                {sentence}
              </Entry>
            ))}
          </Group>
        </div>
        <Group
          title="Samples"
          note="One click runs it on the chosen device."
          className={styles.samples}
        >
          {SAMPLES.map((sample) => (
            <Entry
              key={sample.name}
              icon={Play}
              title={sample.title}
              onClick={() => act(runSample(sample))}
            >
              {sample.sentence}
            </Entry>
          ))}
        </Group>
      </div>
    </main>
  );
}

function Notices(): ReactNode {
  const { listing, chosen, problems, failure } = useDevices();
  const [problem] = problems;
  return (
    <>
      {!listing && !chosen && (
        <Banner
          tone="warning"
          title="No OpenCL device was found, so kernels cannot run yet. Traces still open."
          actions={<Button onClick={() => showView('devices')}>Show devices</Button>}
        >
          {problem ? `${problem.message} ${problem.fix}` : failure?.message}
        </Banner>
      )}
      {recoveredDrafts().map((path) => (
        <Banner
          key={path}
          tone="info"
          title={`Your unsaved edits to ${fileName(path)} were kept.`}
          actions={<Button onClick={() => act(openTarget(path))}>Continue editing</Button>}
        />
      ))}
    </>
  );
}

function Group(props: {
  title: string;
  note?: string;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <section aria-label={props.title}>
      <div className={styles.heading}>
        <h2>{props.title}</h2>
        {props.note}
      </div>
      <ul className={props.className ?? styles.list}>{props.children}</ul>
    </section>
  );
}

interface EntryProps {
  icon: LucideIcon;
  title: string;
  onClick(): void;
  children: ReactNode;
}

function Entry({ icon: Icon, title, onClick, children }: EntryProps): ReactNode {
  return (
    <li>
      <button type="button" className={styles.entry} onClick={onClick}>
        <Icon aria-hidden />
        <strong>{title}</strong>
        <span className={styles.muted}>{children}</span>
      </button>
    </li>
  );
}

/** An upload, a kernel and a download, overlapping on three queues. */
function Logo(): ReactNode {
  return (
    <svg aria-hidden width="28" height="22" viewBox="0 0 28 22">
      <rect x="0" y="0" width="12" height="6" rx="1.5" fill="var(--kind-upload)" />
      <rect x="5" y="8" width="18" height="6" rx="1.5" fill="var(--kind-kernel)" />
      <rect x="17" y="16" width="11" height="6" rx="1.5" fill="var(--kind-download)" />
    </svg>
  );
}
