import { useMemo, type ReactNode } from 'react';
import { describeGap, gapBefore } from '#core/analysis/call-sites/idle-gaps.ts';
import { commandLabel, deviceOfCommand, queueLabel } from '#core/analysis/commands.ts';
import { explainStart } from '#core/analysis/explain-start.ts';
import { bufferName, describeHazard } from '#core/analysis/findings/hazards.ts';
import type { Analysis } from '#core/analysis/model.ts';
import {
  formatBytes,
  formatCount,
  formatDuration,
  formatOperationRate,
  formatRate,
} from '#core/base/units.ts';
import { callOf, rowsListing } from '#core/timeline/neighbours.ts';
import {
  COMMAND_STATUSES,
  COMMAND_TYPES,
  listAt,
  NONE,
  TypeCode,
  type BufferAccess,
  type CommandRow,
  type Trace,
} from '#core/trace/model.ts';
import { callSiteOf } from '#core/trace/stacks.ts';
import { Button } from '../../../../ui/components/button.tsx';
import { Badge, Facts, Section, type Fact } from '../../../../ui/components/layout.tsx';
import { CommandLink } from '../../command-link.tsx';
import { CommandName } from '../../../../ui/timeline/command-name.tsx';
import { callDuration, formatSizes, transferFacts } from '../../../../ui/timeline/scene/facts.ts';
import { reveal } from '../../reveal.ts';
import { app } from '../../../../model/app.ts';
import { ExplainButton } from '../explain-button.tsx';
import { SiteLine, StackSection } from '../call-stack.tsx';
import { LaunchActions } from './capture-actions.tsx';
import { CommandLinks } from './command-links.tsx';
import styles from './selection.module.css';
import { Stamps } from './stamps.tsx';

interface CommandProps {
  trace: Trace;
  analysis: Analysis | null;
  row: CommandRow;
}

const MOST_HAZARDS = 3;

export function CommandDetails(props: CommandProps): ReactNode {
  const { trace, analysis, row } = props;
  const work = workFacts(trace, row);
  const site = callSiteOf(trace, trace.commands.stack[row]);
  const hazards = analysis?.hazards.filter(({ rows }) => rows.includes(row)) ?? [];
  return (
    <div className={styles.details} role="region" aria-label="Selected command" tabIndex={0}>
      <Heading {...props} />
      {site && <SiteLine frame={site} className={styles.site} />}
      {hazards.slice(0, MOST_HAZARDS).map((hazard, at) => (
        <p key={at} className={styles.hazard}>
          <Badge tone="danger">{hazard.possible ? 'possible hazard' : 'hazard'}</Badge>{' '}
          {describeHazard(trace, hazard)}
        </p>
      ))}
      <div className={styles.columns}>
        <Section title="Stages">
          <Stamps commands={trace.commands} row={row} />
        </Section>
        <Section title="Why it started then">
          <Causes {...props} />
        </Section>
        {work.length > 0 && (
          <Section title="Work">
            <Facts items={work} />
          </Section>
        )}
        <StackSection trace={trace} stack={trace.commands.stack[row]} />
      </div>
    </div>
  );
}

function Heading({ trace, analysis, row }: CommandProps): ReactNode {
  const { id, name, type, status, queue, start, end } = trace.commands;
  const device = deviceOfCommand(trace, row);
  const state = COMMAND_STATUSES[status[row]];
  const isCritical = useMemo(() => analysis?.criticalPath.rows.includes(row), [analysis, row]);
  const place = queue[row] === NONE ? 'event' : `on ${queueLabel(trace, queue[row])}`;
  return (
    <div className={styles.heading} aria-live="polite">
      <h2>
        <CommandName trace={trace} row={row} />
      </h2>
      {!Number.isNaN(start[row]) && <strong>{formatDuration(end[row] - start[row])}</strong>}
      <span className={styles.muted}>
        {COMMAND_TYPES[type[row]]} {place}
        {device && ` · ${device.name}`}
      </span>
      {state !== 'complete' && (
        <Badge tone={state === 'failed' ? 'danger' : 'warning'}>{state}</Badge>
      )}
      {device?.timing === 'host' && <Badge tone="warning">host timing</Badge>}
      {isCritical && <Badge tone="info">on the critical path</Badge>}
      {type[row] === TypeCode.kernel && <ExplainButton step={trace.names[name[row]]} />}
      {type[row] === TypeCode.kernel && <LaunchActions id={id[row]} />}
      {trace.workGroups.some(({ command }) => command === id[row]) && (
        <Button variant="link" onClick={() => app.layout.showView('work-groups')}>
          Show its work-groups
        </Button>
      )}
    </div>
  );
}

function Causes({ trace, analysis, row }: CommandProps): ReactNode {
  const { waitsFor } = trace.commands;
  const { awaited, dependents, call } = useMemo(
    () => ({
      awaited: [...listAt(waitsFor, row)],
      dependents: rowsListing(waitsFor, row),
      call: callOf(trace, row),
    }),
    [trace, waitsFor, row],
  );
  const why = analysis && explainStart(trace, analysis, row);
  const label = commandLabel(trace, row);
  const freeAt =
    why?.reason === 'late-host' && why.cause !== NONE ? trace.commands.end[why.cause] : NaN;
  const gap = call !== NONE && freeAt >= 0 && gapBefore(trace, call, freeAt);
  return (
    <>
      <p className={styles.sentence}>
        {why?.sentence ?? 'This is worked out once the trace is whole.'}
        {gap && ` Meanwhile the host was longest ${describeGap(trace, gap)}.`}
      </p>
      <Facts
        items={[
          why &&
            why.cause !== NONE &&
            !awaited.includes(why.cause) && [
              'Comes after',
              <CommandLink trace={trace} row={why.cause} />,
            ],
          [
            'Waits for',
            <CommandLinks trace={trace} rows={awaited} title={`What ${label} waits for`} />,
          ],
          [
            'Awaited by',
            <CommandLinks trace={trace} rows={dependents} title={`What waits for ${label}`} />,
          ],
          call !== NONE && [
            'Enqueued by',
            <>
              <Button
                variant="link"
                className={styles.callLink}
                onClick={() => reveal({ kind: 'call', call })}
              >
                {trace.names[trace.hostCalls.name[call]]}
              </Button>{' '}
              <span className={styles.muted}>{callDuration(trace, call)}</span>
            </>,
          ],
        ]}
      />
    </>
  );
}

const MOST_ACCESSES = 12;

function describeAccesses(trace: Trace, accesses: BufferAccess[]): string {
  const described = accesses.slice(0, MOST_ACCESSES).map(({ buffer, offset, bytes, assumed }) => {
    const from = offset > 0 ? ` from byte ${formatCount(offset)}` : '';
    return `${bufferName(trace, buffer)} (${formatBytes(bytes)}${from}${assumed ? ', assumed' : ''})`;
  });
  if (accesses.length > MOST_ACCESSES)
    described.push(`${formatCount(accesses.length - MOST_ACCESSES)} more`);
  return described.join(', ');
}

/** What the command did: its range or size, its rates, and the buffers that it touched. */
function workFacts(trace: Trace, row: CommandRow): Fact[] {
  const { traits, type, start, end } = trace.commands;
  const { range, reads, writes, hostMemory, work } = trace.traits[traits[row]];
  const seconds = (end[row] - start[row]) / 1e9;
  const facts = transferFacts(trace, row);
  if (hostMemory) facts.push(['Host memory', hostMemory]);
  if (range) {
    const { global, local, offset } = range;
    facts.push(['Global size', formatSizes(global)]);
    if (type[row] === TypeCode.kernel)
      facts.push(['Local size', local ? formatSizes(local) : 'chosen by the driver']);
    if (local)
      facts.push([
        'Work-groups',
        formatSizes(global.map((size, axis) => Math.ceil(size / local[axis]))),
      ]);
    if (offset?.some((items) => items > 0)) facts.push(['Offset', offset.join(', ')]);
  }
  if (work?.operations && seconds > 0) {
    facts.push(['Arithmetic', `${formatOperationRate(work.operations / seconds)}, derived`]);
  }
  if (work?.bytes && seconds > 0)
    facts.push(['Traffic', `${formatRate(work.bytes / seconds)}, derived`]);
  if (reads?.length) facts.push(['Reads', describeAccesses(trace, reads)]);
  if (writes?.length) facts.push(['Writes', describeAccesses(trace, writes)]);
  return facts;
}
