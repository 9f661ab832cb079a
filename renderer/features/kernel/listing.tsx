import { CircleAlert, Lightbulb, UnfoldVertical } from 'lucide-react';
import { Fragment, memo, useEffect, useMemo, useRef, useState } from 'react';
import type { KeyboardEvent, ReactNode } from 'react';
import { fileName } from '#core/base/paths.ts';
import { countOf, formatPercent } from '#core/base/units.ts';
import { DEVICE_MODELS } from '#core/studies/explain/device-models.ts';
import type { KernelExplanation, LineCounts, Place } from '#core/studies/explain/model.ts';
import { app } from '../../model/app.ts';
import { highlight, type Token } from '../../ui/code/highlight.ts';
import { Button } from '../../ui/components/button.tsx';
import { useSize } from '../../ui/components/use-size.ts';
import { Accesses } from './accesses.tsx';
import { columnsFor, type Column } from './columns.ts';
import { excerptsOf, placesOf, type Stretch } from './excerpts.ts';
import styles from './listing.module.css';
import { editPlace, isAt } from './places.tsx';

/** Less would put "<1%" beside nearly every line. */
const LEAST_SHARE = 0.005;

interface RowProps extends Place {
  code: Token[] | string;
  counts: LineCounts | undefined;
  mark: 'problem' | 'finding' | null;
  columns: Column[];
  hasCost: boolean;
  isSelected: boolean;
}

const Row = memo(function Row(props: RowProps): ReactNode {
  const { file, line, code, counts, mark, columns, hasCost, isSelected } = props;
  const Icon = mark === 'problem' ? CircleAlert : Lightbulb;
  return (
    <tr
      aria-selected={isSelected}
      data-line={line}
      data-mark={mark}
      className={typeof code === 'string' ? styles.other : undefined}
      onClick={() => app.explanations.choosePlace({ file, line })}
      onDoubleClick={() => editPlace({ file, line })}
    >
      <th scope="row" className={styles.number}>
        {mark && <Icon role="img" aria-label={mark} />}
        {line}
      </th>
      <td className={styles.code} colSpan={counts ? 1 : columns.length + Number(hasCost) + 1}>
        {typeof code === 'string'
          ? code
          : code.map(({ text, color }, at) => (
              <span key={at} style={{ color }}>
                {text}
              </span>
            ))}
      </td>
      {counts && (
        <td>
          {counts.share >= LEAST_SHARE && (
            <span className={styles.cost}>
              <span className={styles.track}>
                <span style={{ width: `${100 * counts.share}%` }} />
              </span>
              {formatPercent(counts.share)}
            </span>
          )}
        </td>
      )}
      {counts &&
        columns.map((column) => {
          const { text, isWasteful } = column.figure(counts) ?? {};
          return (
            <td key={column.title} data-minor={column.isMinor} data-wasteful={isWasteful}>
              {text}
            </td>
          );
        })}
    </tr>
  );
});

interface StretchProps {
  kernel: KernelExplanation;
  file: string;
  stretch: Stretch;
  columns: Column[];
  selected: Place;
}

function Lines({ kernel, file, stretch, columns, selected }: StretchProps): ReactNode {
  const { kind, first, lines } = stretch;
  const [isFolded, setFolded] = useState(kind === 'folded');
  const code = useMemo(() => (kind === 'own' ? highlight(lines) : lines), [kind, lines]);
  const countsOf = useMemo(
    () =>
      new Map(kernel.lines.filter((each) => each.file === file).map((each) => [each.line, each])),
    [kernel, file],
  );
  const hasCost = kernel.totals !== null;
  const span = columns.length + Number(hasCost) + 1;
  if (isFolded) {
    return (
      <tr className={styles.fold}>
        <td />
        <td colSpan={span}>
          <Button variant="link" icon={UnfoldVertical} onClick={() => setFolded(false)}>
            {countOf(lines.length, 'other line')}
          </Button>
        </td>
      </tr>
    );
  }
  return code.map((text, index) => {
    const place = { file, line: first + index };
    const isHere = (other: Place | undefined) => isAt(other, place);
    const counts = countsOf.get(place.line);
    const hasProblem = kernel.problems.some((each) => isHere(each) || isHere(each.other));
    const mark = hasProblem ? 'problem' : kernel.findings.some(isHere) ? 'finding' : null;
    const isSelected = isHere(selected);
    return (
      <Fragment key={place.line}>
        <Row {...place} {...{ counts, mark, columns, hasCost, isSelected }} code={text} />
        {isSelected && !!counts?.accesses.length && (
          <tr className={styles.details}>
            <td />
            <td colSpan={span}>
              <Accesses accesses={counts.accesses} model={DEVICE_MODELS[kernel.model]} />
            </td>
          </tr>
        )}
      </Fragment>
    );
  });
}

interface ListingProps {
  kernel: KernelExplanation;
  /** As they were when it was explained. */
  sources: Record<string, string>;
  selected: Place;
}

/** The kernel's source, with what each line did. */
export function Listing({ kernel, sources, selected }: ListingProps): ReactNode {
  const excerpts = useMemo(() => excerptsOf(placesOf(kernel), sources), [kernel, sources]);
  const columns = useMemo(() => columnsFor(kernel), [kernel]);
  const table = useRef<HTMLTableElement>(null);
  const { ref, width, height } = useSize();
  const hasScrolled = useRef(false);
  useEffect(() => {
    const row = table.current?.querySelector('[aria-selected=true]');
    row?.nextElementSibling?.scrollIntoView({ block: 'nearest' });
    row?.scrollIntoView({ block: hasScrolled.current ? 'nearest' : 'center' });
    hasScrolled.current = true;
  }, [selected.file, selected.line, width, height]);

  /** The arrows pass over lines that did nothing. */
  function onKeyDown(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget || event.ctrlKey || event.metaKey) return;
    const order = (place: Place) => excerpts.findIndex(({ file }) => file === place.file);
    const compare = (a: Place, b: Place) => order(a) - order(b) || a.line - b.line;
    const stops = placesOf(kernel).sort(compare);
    const go = (place: Place | undefined) => place && app.explanations.choosePlace(place);
    if (event.key === 'ArrowDown') go(stops.find((stop) => compare(stop, selected) > 0));
    else if (event.key === 'ArrowUp') go(stops.findLast((stop) => compare(stop, selected) < 0));
    else if (event.key === 'Enter') editPlace(selected);
    else return;
    event.preventDefault();
  }

  return (
    <div ref={ref} className={styles.listing}>
      <table
        ref={table}
        role="grid"
        aria-label={`Lines of ${kernel.name}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        {excerpts.map(({ file, stretches }) => (
          <tbody key={file}>
            <tr className={styles.head}>
              <th scope="col" colSpan={2} className={styles.file} title={file}>
                {fileName(file)}
              </th>
              {kernel.totals && (
                <th
                  scope="col"
                  title="Derived: the line’s part of the kernel’s cost, by the model of the device"
                >
                  Cost
                </th>
              )}
              {columns.map(({ title, meaning, isMinor }) => (
                <th key={title} scope="col" title={meaning} data-minor={isMinor}>
                  {title}
                </th>
              ))}
            </tr>
            {stretches.map((stretch) => (
              <Lines key={stretch.first} {...{ kernel, file, stretch, columns, selected }} />
            ))}
          </tbody>
        ))}
      </table>
    </div>
  );
}
