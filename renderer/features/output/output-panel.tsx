import { Copy, Terminal } from 'lucide-react';
import { useLayoutEffect, useMemo, useRef, type ReactNode } from 'react';
import type { ProgramInfo } from '#core/workload/program/model.ts';
import { formatDuration } from '#core/base/units.ts';
import { IconButton } from '../../ui/components/button.tsx';
import { EmptyState } from '../../ui/components/empty-state.tsx';
import { Tabs, type Tab } from '../../ui/components/tabs.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import type { RunState } from '../../model/activities/run.ts';
import { BufferPreviewPane } from './buffer-preview.tsx';
import styles from './output-panel.module.css';

export default function OutputPanel(): ReactNode {
  const run = useModel(() => app.run?.state ?? null);
  const chosenId = useModel(() => app.views.output.state.tab);
  if (!run || run.source.kind === 'file') {
    return (
      <EmptyState icon={Terminal} title={run ? 'A trace file holds no output' : 'No output yet'}>
        Run a kernel to see its printf text, its build log and the buffers that it wrote.
      </EmptyState>
    );
  }
  const parts = partsOf(run);
  const wanted = chosenId ?? (run.failure?.kind === 'build' ? 'log' : null);
  const shown =
    parts.find(({ id }) => id === wanted) ?? parts.find(({ empty }) => !empty) ?? parts[0];
  return (
    <Tabs
      variant="vertical"
      label="Outputs"
      tabs={parts}
      value={shown.id}
      onChange={(tab) => app.views.output.change({ tab })}
    >
      {shown.content}
    </Tabs>
  );
}

interface Part extends Tab<string> {
  empty: boolean;
  content: ReactNode;
}

function partsOf(run: RunState): Part[] {
  const recorded = run.source.kind === 'record';
  const printed: Part = {
    id: 'printed',
    title: recorded ? 'Program output' : 'printf',
    empty: run.output.length === 0,
    content: <Printed run={run} />,
  };
  if (recorded) return [printed];
  const buffers = run.previews.map((preview): Part => ({
    id: `buffer-${encodeURIComponent(preview.name)}`,
    title: preview.name,
    badge: (
      <code className={styles.type}>
        {preview.isInput && 'input · '}
        {preview.typeName}
      </code>
    ),
    empty: false,
    content: <BufferPreviewPane key={`${run.id} ${preview.name}`} preview={preview} />,
  }));
  const log = (run.failure?.kind === 'build' && run.failure.detail) || buildLog(run.programs);
  const build: Part = {
    id: 'log',
    title: 'Build log',
    empty: !log,
    content: <Text key="log" label="Build log" text={log || 'Nothing was built.'} />,
  };
  return [printed, ...buffers, build];
}

function buildLog(programs: ProgramInfo[]): string {
  return programs
    .map(({ name, buildNs, log }) => {
      const messages = log.trim() || 'The compiler had nothing to say.';
      return `Built ${name} in ${formatDuration(buildNs)}.\n${messages}`;
    })
    .join('\n\n');
}

function Printed({ run }: { run: RunState }): ReactNode {
  const text = useMemo(() => run.output.map((chunk) => chunk.text).join(''), [run.output]);
  if (text) return <Text label="Printed text" text={text} follow={run.status === 'running'} />;
  return (
    <EmptyState title={run.status === 'running' ? 'Nothing printed so far' : 'Nothing was printed'}>
      What {run.source.kind === 'record' ? 'the program prints' : 'a kernel prints with printf'}{' '}
      appears here.
    </EmptyState>
  );
}

/** Blocks out of sight are not laid out, which keeps a megabyte of text quick. */
const BLOCKS = /(?:[^\n]{0,2000}\n){1,100}|[^\n]{1,2000}/g;

function Text(props: { label: string; text: string; follow?: boolean }): ReactNode {
  const { label, text, follow } = props;
  const scroller = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  const blocks = useMemo(() => text.match(BLOCKS) ?? [], [text]);
  useLayoutEffect(() => {
    if (follow && atEnd.current) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [follow, text]);
  return (
    <>
      <pre
        ref={scroller}
        role="group"
        tabIndex={0}
        aria-label={label}
        className={styles.text}
        onWheel={({ deltaY }) => deltaY < 0 && (atEnd.current = false)}
      >
        {blocks.map((block, index) => (
          <span key={index}>{block}</span>
        ))}
      </pre>
      <IconButton
        icon={Copy}
        label="Copy the text"
        className={styles.copy}
        onClick={() => void app.api.copyText({ text }).catch(app.notices.reportError)}
      />
    </>
  );
}
