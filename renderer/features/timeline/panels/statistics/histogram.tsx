import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useMemo, useState, type KeyboardEvent, type ReactNode } from 'react';
import type { NameStatistics } from '#core/analysis/model.ts';
import { partTest } from '#core/analysis/splits.ts';
import { countOf, formatCount, formatDuration } from '#core/base/units.ts';
import { binOf, type Distribution } from '#core/timeline/distribution.ts';
import { listAt, TypeCode, type CommandRow, type Trace } from '#core/trace/model.ts';
import { Button, IconButton } from '../../../../ui/components/button.tsx';
import { TypedName, useCommandColor } from '../../../../ui/timeline/command-name.tsx';
import { reveal, revealCommands } from '../../reveal.ts';
import { useAnswer } from '../../../../ui/host.ts';
import { ExplainButton } from '../explain-button.tsx';
import styles from './statistics.module.css';

interface HistogramProps {
  trace: Trace;
  entry: NameStatistics;
  selectedRow: CommandRow | null;
}

function rowsIn({ binStarts, rows }: Distribution, bin: number): Uint32Array {
  return listAt({ starts: binStarts, values: rows }, bin);
}

function describeBin(distribution: Distribution, bin: number): string {
  const [from, to] = [distribution.edges[bin], distribution.edges[bin + 1] - 1].map((ns) =>
    formatDuration(ns),
  );
  return `${countOf(rowsIn(distribution, bin).length, 'command')}, ${from === to ? from : `${from} to ${to}`}`;
}

/** The durations of one name. A bar leads to its slowest command, and arrows to its others. */
export function Histogram({ trace, entry: wanted, selectedRow }: HistogramProps): ReactNode {
  const { last } = useAnswer(
    'distribution',
    useMemo(() => ({ trace, entry: wanted }), [trace, wanted]),
  );
  const [hovered, setHovered] = useState<number | null>(null);
  if (!last?.answer) return <div className={styles.histogram} />;

  const {
    input: { entry },
    answer: distribution,
  } = last;
  const { edges } = distribution;
  const { name, type, start, end } = trace.commands;
  const ns = selectedRow === null ? NaN : end[selectedRow] - start[selectedRow];
  const isOurs =
    selectedRow !== null &&
    name[selectedRow] === entry.name &&
    type[selectedRow] === TypeCode[entry.type] &&
    partTest(trace, entry.split)(selectedRow);
  const selectedBin = isOurs && ns >= 0 ? binOf(edges, ns) : null;

  return (
    <figure className={styles.histogram} aria-label="Histogram of durations">
      <figcaption>
        <strong>
          <TypedName type={entry.type} name={trace.names[entry.name]} />
        </strong>
        {entry.type === 'kernel' && <ExplainButton step={trace.names[entry.name]} />}
        {selectedRow !== null && selectedBin !== null ? (
          <Instances trace={trace} rows={rowsIn(distribution, selectedBin)} row={selectedRow} />
        ) : (
          <span className={styles.hint}>
            {hovered !== null && hovered < edges.length - 1
              ? describeBin(distribution, hovered)
              : 'Click a bar to go there'}
          </span>
        )}
      </figcaption>
      <Bars
        entry={entry}
        name={trace.names[entry.name]}
        distribution={distribution}
        selectedBin={selectedBin}
        onHover={setHovered}
      />
    </figure>
  );
}

interface BarsProps {
  entry: NameStatistics;
  name: string;
  distribution: Distribution;
  selectedBin: number | null;
  onHover(bin: number | null): void;
}

/** The arrow keys move between the bars, which are then a single stop for Tab. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const bars = [...event.currentTarget.querySelectorAll('button')];
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step) bars[bars.findIndex((bar) => bar === event.target) + step]?.focus();
}

function Bars({ entry, name, distribution, selectedBin, onHover }: BarsProps): ReactNode {
  const color = useCommandColor(entry.type, name);
  const { edges, slowest, logarithmic } = distribution;
  const counts = edges.slice(1).map((_, bin) => rowsIn(distribution, bin).length);
  const most = Math.max(...counts);
  const percentAt = (ns: number): number => {
    const bin = binOf(edges, ns);
    return (100 * (bin + (ns + 0.5 - edges[bin]) / (edges[bin + 1] - edges[bin]))) / counts.length;
  };
  const marks = [
    { label: 'median', at: percentAt(entry.medianNs) },
    { label: 'p95', at: percentAt(entry.p95Ns) },
  ];
  if (marks[1].at - marks[0].at < 25) marks.pop();
  return (
    <div className={styles.plot}>
      <div className={styles.most}>
        <span>{formatCount(most)}</span>
        <span>0</span>
      </div>
      <div
        className={styles.bars}
        style={{ color }}
        onKeyDown={moveFocus}
        onPointerLeave={() => onHover(null)}
      >
        {counts.map((count, bin) =>
          count === 0 ? (
            <span key={bin} />
          ) : (
            <button
              key={bin}
              type="button"
              tabIndex={bin === (selectedBin ?? 0) ? 0 : -1}
              aria-label={describeBin(distribution, bin)}
              title={describeBin(distribution, bin)}
              aria-pressed={bin === selectedBin}
              onPointerEnter={() => onHover(bin)}
              onClick={() => reveal({ kind: 'command', row: slowest[bin] })}
            >
              <span style={{ height: `${(100 * count) / most}%` }} />
            </button>
          ),
        )}
        {marks.map(({ label, at }) => (
          <i key={label} className={styles.mark} style={{ left: `${at}%` }}>
            <span style={{ translate: `${-at}%` }}>{label}</span>
          </i>
        ))}
      </div>
      <div className={styles.scale}>
        <span>{formatDuration(entry.minNs)}</span>
        <span>count by {logarithmic ? 'log time' : 'duration'}</span>
        <span>{formatDuration(entry.maxNs)}</span>
      </div>
    </div>
  );
}

function Instances({
  trace,
  rows,
  row,
}: {
  trace: Trace;
  rows: Uint32Array;
  row: CommandRow;
}): ReactNode {
  const { id, start, end } = trace.commands;
  const at = useMemo(() => rows.indexOf(row), [rows, row]);
  const step = (by: number) => () =>
    reveal({ kind: 'command', row: rows[(at + by + rows.length) % rows.length] });
  return (
    <span className={styles.instances}>
      <Button variant="link" title="Show its details" onClick={() => revealCommands([row])}>
        #{id[row]} · {formatDuration(end[row] - start[row])}
      </Button>
      <IconButton
        icon={ChevronLeft}
        label="Previous in this bar"
        disabled={rows.length < 2}
        onClick={step(-1)}
      />
      {formatCount(at + 1)} of {formatCount(rows.length)}
      <IconButton
        icon={ChevronRight}
        label="Next in this bar"
        disabled={rows.length < 2}
        onClick={step(1)}
      />
    </span>
  );
}
