import {
  ChartGantt,
  CircleDot,
  Code,
  FilePlus,
  FileText,
  FolderOpen,
  Play,
  Workflow,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { fileName, folderOf } from '#core/base/paths.ts';
import { countOf } from '#core/base/units.ts';
import { SAMPLES, type Sample } from '#core/workload/file/samples.ts';
import { Banner } from '../../ui/components/banner.tsx';
import { Button } from '../../ui/components/button.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import type { ViewId } from '../../model/base/layout.ts';
import styles from './welcome.module.css';

const MOST_RECENT_FILES = 6;
/** Long enough to show a search at work. Continue goes on from there. */
const SAMPLE_BUDGET_SECONDS = 30;

interface Example {
  /** In the examples folder. */
  file: string;
  title: string;
  sentence: string;
  view: ViewId;
}

/** Real runs, so that a user without a GPU can see what one looks like. */
const EXAMPLES: Example[] = [
  {
    file: 'pipeline-h100.json',
    title: 'Pipeline on an H100',
    sentence: 'Three queues and pinned memory.',
    view: 'timeline',
  },
  {
    file: 'mandelbrot-h100.json',
    title: 'Mandelbrot on an H100',
    sentence: 'The times of 12,288 work-groups.',
    view: 'work-groups',
  },
  {
    file: 'heat-cuda.json',
    title: 'A CUDA program',
    sentence: 'Streams, ranges and needless waits.',
    view: 'timeline',
  },
];

function pathIn(folder: string, file: string): string {
  return [folder, ...file.split('/')].join(app.startup.platform === 'win32' ? '\\' : '/');
}

/** Without a device the sample can still be read. */
async function runSample({ file, title, view, api }: Sample): Promise<void> {
  const path = pathIn(app.startup.samplesFolder, file);
  if (!(await app.workbench.open(path, 'timeline'))) return;
  app.devices.turnTo(api);
  if (app.devices.state.chosen?.api !== api) return app.layout.showView('source');
  // Such a sample's story is a GPU's, which the counts can tell on a CPU too.
  const model = app.devices.state.chosen.type === 'cpu' ? 'nvidia' : undefined;
  function run(): Promise<void> {
    if (view === 'kernel') return app.explanations.explain({ model });
    if (view === 'tuning') return app.measure.tune({ budgetSeconds: SAMPLE_BUDGET_SECONDS });
    return app.measure.run(view === 'work-groups' || undefined);
  }
  if (!app.activities.isMeasuring) return run();
  function stopAndRun(): void {
    app.activities.stopAll();
    app.notices.attempt(run());
  }
  app.notices.show({
    tone: 'warning',
    message: `${title} is open, but another run is under way.`,
    hint: 'Two at once would spoil each other’s times.',
    action: { label: 'Stop it and run', run: stopAndRun },
  });
}

function shortFolder(path: string): string {
  const folder = folderOf(path);
  const { homeFolder } = app.startup;
  return `${folder}/`.startsWith(`${homeFolder}/`) ? `~${folder.slice(homeFolder.length)}` : folder;
}

export function Welcome(): ReactNode {
  const recent = useModel(() => app.recentFiles.state.paths).slice(0, MOST_RECENT_FILES);
  const runCount = useModel(() => app.activities.state.all.length);
  return (
    <main className={styles.welcome}>
      <Notices />
      <div className={styles.page}>
        <header>
          <p className={styles.brand}>
            <Logo /> clscope
          </p>
          <p className={styles.muted}>
            See where an OpenCL or CUDA kernel or program spends its time, why, and what is faster.
          </p>
        </header>
        <WaysIn />
        <div className={styles.start}>
          {runCount > 0 && (
            <Group title="Continue">
              <Entry
                icon={ChartGantt}
                title="Earlier runs"
                onClick={() => app.show(app.onScreen ?? app.activities.state.all[0])}
              >
                {countOf(runCount, 'run')} kept.
              </Entry>
            </Group>
          )}
          {recent.length > 0 && (
            <Group title="Recent files">
              {recent.map((path) => (
                <li key={path}>
                  <button
                    type="button"
                    className={styles.file}
                    title={path}
                    onClick={() => app.notices.attempt(app.openFiles([path]))}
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
                  app.notices.attempt(
                    app
                      .openFiles([pathIn(app.startup.examplesFolder, file)])
                      .then(() => app.layout.showView(view)),
                  )
                }
              >
                {sentence}
              </Entry>
            ))}
          </Group>
          <Group title="Start from nothing">
            <Entry
              icon={FilePlus}
              title="New kernel…"
              onClick={() => app.commands.run('file.new-kernel')}
            >
              One launch, with guessed arguments.
            </Entry>
            <Entry
              icon={Workflow}
              title="New workload…"
              onClick={() => app.commands.run('file.new-workload')}
            >
              Transfers and kernels, step by step.
            </Entry>
          </Group>
        </div>
        <div className={styles.start}>
          <Samples api="opencl" title="Samples" note="One click runs it on the chosen device." />
          <Samples
            api="cuda"
            title="CUDA samples"
            note="These run on an NVIDIA GPU, here or over ssh."
          />
        </div>
      </div>
    </main>
  );
}

function Samples({
  api,
  title,
  note,
}: {
  api: Sample['api'];
  title: string;
  note: string;
}): ReactNode {
  return (
    <Group title={title} note={note} className={styles.samples}>
      {SAMPLES.filter((sample) => sample.api === api).map((sample) => (
        <Entry
          key={sample.name}
          icon={Play}
          title={sample.title}
          onClick={() => app.notices.attempt(runSample(sample))}
        >
          {sample.sentence}
        </Entry>
      ))}
    </Group>
  );
}

function WaysIn(): ReactNode {
  return (
    <ul aria-label="Ways to start" className={styles.ways}>
      <Entry
        icon={Code}
        title="Open a kernel…"
        onClick={() => app.notices.attempt(app.chooseAndOpenFiles('kernel'))}
      >
        Time it, find its slow lines, and tune it. It needs no host code.
      </Entry>
      <Entry
        icon={CircleDot}
        title="Record a program…"
        onClick={() => app.commands.run('run.record')}
      >
        See what holds it back, and which line asked for that. It runs unchanged.
      </Entry>
      <Entry
        icon={FolderOpen}
        title="Open a trace…"
        onClick={() => app.notices.attempt(app.chooseAndOpenFiles('trace'))}
      >
        From clscope, the Intercept Layer or PyTorch. Several ranks open as one.
      </Entry>
    </ul>
  );
}

async function continueEditing(path: string, target: string): Promise<void> {
  if (!(await app.workbench.open(target))) return;
  // The target may have named it only in text that was never saved.
  await app.workbench.documents.open(path);
  app.workbench.showTab(path);
}

function Notices(): ReactNode {
  const { listing, chosen, problems, failure } = useModel(() => app.devices.state);
  const [problem] = problems;
  return (
    <>
      {!listing && !chosen && (
        <Banner
          tone="warning"
          title={`${failure ? 'Devices could not be listed' : 'No OpenCL device was found'}, so kernels cannot run yet. Traces still open.`}
          actions={<Button onClick={() => app.layout.showView('devices')}>Show devices</Button>}
        >
          {problem
            ? `${problem.message} ${problem.fix}`
            : [failure?.message, failure?.hint].join(' ')}
        </Banner>
      )}
      {app.workbench.documents.recoveredDrafts.map(({ path, target }) => (
        <Banner
          key={path}
          tone="info"
          title={`Your unsaved edits to ${fileName(path)} were kept.`}
          actions={
            <Button onClick={() => app.notices.attempt(continueEditing(path, target))}>
              Continue editing
            </Button>
          }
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
