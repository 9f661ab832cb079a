import { Binary, Code, FileCode, FileX, GitCompareArrows, Save, Workflow } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { fileName } from '#core/base/paths.ts';
import type { Diagnostic } from '#core/base/errors.ts';
import { pathAsSeenFrom } from '#core/workload/file/paths.ts';
import type { ProgramInfo } from '#core/workload/program/model.ts';
import { formatBytes } from '#core/base/units.ts';
import { Banner } from '../../ui/components/banner.tsx';
import { Button } from '../../ui/components/button.tsx';
import { EmptyState } from '../../ui/components/empty-state.tsx';
import { Badge } from '../../ui/components/layout.tsx';
import { onDemand } from '../../ui/components/on-demand.tsx';
import { Tabs, type Tab } from '../../ui/components/tabs.tsx';
import { OpenSomething } from '../../ui/components/open-something.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import { isUnsaved, type Document } from '../../model/workbench/documents.ts';
import { ErrorBoundary } from '../../ui/components/error-boundary.tsx';
import { BuildStatus, useDiagnostics } from './build-status.tsx';
import { Editor, TextViewer } from './editor.tsx';
import styles from './source-view.module.css';

const GraphPane = onDemand(() => import('./graph-pane.tsx'));

interface SourceTab extends Tab<string> {
  /** What `sourceTab` holds while this tab is chosen. */
  key: string;
  content: ReactNode;
}

export default function SourceView(): ReactNode {
  const { path, sourceTab, workload } = useModel(() => app.workbench.state);
  const documents = useModel(() => app.workbench.documents.state.all);
  const programs = useModel(() => app.workbench.programsOnDevice) ?? [];
  const diagnostics = useDiagnostics();
  const graphShown = useModel(() => app.views.source.state.graph);
  if (path === null) {
    return (
      <EmptyState icon={Code} title="No source is open" actions={<OpenSomething />}>
        Open a .cl or .cu file or a workload to edit it here, with build errors on their lines.
      </EmptyState>
    );
  }

  const readable = documents.filter(
    (file) => !file.failure || file.text || file.saved || file.path === path,
  );
  const titleOf = (file: string): string =>
    readable.filter((other) => fileName(other.path) === fileName(file)).length > 1
      ? pathAsSeenFrom(path, file)
      : fileName(file);
  const tabs: SourceTab[] = [
    ...readable.map((document) => ({
      key: document.path,
      title: titleOf(document.path),
      icon: document.path === workload?.path ? Workflow : FileCode,
      badge: <TabMarks document={document} diagnostics={diagnostics} />,
      content: <DocumentPane document={document} diagnostics={diagnostics} />,
    })),
    ...programs.map((program) => ({
      key: `binary of ${program.name}`,
      title: programs.length > 1 ? `Binary of ${program.name}` : 'Binary',
      icon: Binary,
      content: <BinaryPane program={program} />,
    })),
  ].map((tab, index) => ({ ...tab, id: String(index) }));
  const shown = tabs.find(({ key }) => key === sourceTab) ?? tabs.at(0);
  const showsWorkload = workload !== null && shown?.key === workload.path;

  return (
    <div className={styles.view}>
      {shown ? (
        <Tabs
          variant="pills"
          label="Files"
          tabs={tabs}
          value={shown.id}
          onChange={(id) => app.workbench.showTab(tabs[Number(id)].key)}
          actions={
            <>
              {showsWorkload && (
                <Button
                  variant="quiet"
                  icon={Workflow}
                  aria-pressed={graphShown}
                  onClick={() => app.views.source.change({ graph: !graphShown })}
                >
                  Graph
                </Button>
              )}
              <CompareButton />
              {readable.length > 0 && <SaveButton path={path} documents={readable} />}
            </>
          }
        >
          <div className={styles.split}>
            {shown.content}
            {showsWorkload && graphShown && (
              <div className={styles.graph}>
                <ErrorBoundary name="The graph">
                  <GraphPane workload={workload} />
                </ErrorBoundary>
              </div>
            )}
          </div>
        </Tabs>
      ) : (
        <EmptyState icon={Binary} title={fileName(path)}>
          Its kernels appear in the sidebar once it is built.
        </EmptyState>
      )}
      <BuildStatus />
    </div>
  );
}

function CompareButton(): ReactNode {
  const before = useModel(() => app.versions.before?.state.title);
  const isMeasuring = useModel(() => app.activities.isMeasuring);
  if (before === undefined) return null;
  return (
    <Button
      icon={GitCompareArrows}
      title={`Run this in turns with the version of ${before} (Ctrl+Shift+Enter)`}
      disabled={isMeasuring}
      onClick={() => app.commands.run('run.compare')}
    >
      Compare with before
    </Button>
  );
}

function SaveButton({ path, documents }: { path: string; documents: Document[] }): ReactNode {
  const sample = app.workbench.documents.isBundled(path);
  return (
    <Button
      icon={Save}
      title={sample ? 'Samples are never overwritten (Ctrl+S)' : 'Save every edited file (Ctrl+S)'}
      disabled={!sample && !documents.some(isUnsaved)}
      onClick={() => app.commands.run('file.save-source')}
    >
      {sample ? 'Save a copy…' : 'Save'}
    </Button>
  );
}

interface DocumentProps {
  document: Document;
  diagnostics: Diagnostic[];
}

function TabMarks({ document, diagnostics }: DocumentProps): ReactNode {
  const errors = diagnostics.filter(
    ({ file, severity }) => file === document.path && severity === 'error',
  );
  return (
    <>
      {errors.length > 0 && <Badge tone="danger">{errors.length}</Badge>}
      {isUnsaved(document) && <span role="img" aria-label="unsaved" className={styles.unsaved} />}
    </>
  );
}

function DocumentPane({ document, diagnostics }: DocumentProps): ReactNode {
  const { path, text, failure } = document;
  const own = useMemo(() => diagnostics.filter(({ file }) => file === path), [diagnostics, path]);
  if (failure && !text && !document.saved) {
    return (
      <EmptyState icon={FileX} title={failure.message} actions={<OpenSomething />}>
        {failure.hint}
      </EmptyState>
    );
  }
  return (
    <div className={styles.pane}>
      <DocumentBanner document={document} />
      <Editor path={path} text={text} diagnostics={own} />
    </div>
  );
}

function DocumentBanner({ document }: { document: Document }): ReactNode {
  const { path, conflict, failure } = document;
  if (failure) {
    return (
      <Banner tone="warning" title={failure.message}>
        Its text is kept here. Save to write it again.
      </Banner>
    );
  }
  if (conflict) {
    return (
      <Banner
        tone="warning"
        title={`${fileName(path)} changed on disk while you were editing it.`}
        actions={
          <>
            <Button onClick={() => app.workbench.documents.keepMine(path)}>Keep mine</Button>
            <Button onClick={() => app.workbench.documents.revert(path)}>Load from disk</Button>
          </>
        }
      />
    );
  }
  return null;
}

function BinaryPane({ program: { name, binary } }: { program: ProgramInfo }): ReactNode {
  if (binary.text !== null) return <TextViewer label={`Binary of ${name}`} text={binary.text} />;
  return (
    <EmptyState
      icon={Binary}
      title={
        binary.bytes
          ? `${formatBytes(binary.bytes)}, in the driver’s own format`
          : 'This driver compiles a kernel when it is first launched'
      }
    >
      Where a driver’s binary is text, as NVIDIA’s PTX is, it can be read here.{' '}
      <code>clscope run --save-binary FILE</code> saves any driver’s.
    </EmptyState>
  );
}
