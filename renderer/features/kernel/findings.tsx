import { CircleAlert, CircleCheck, Info, Lightbulb, Pencil, type LucideIcon } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { DEVICE_MODELS } from '#core/studies/explain/device-models.ts';
import type { KernelExplanation, Place, Problem } from '#core/studies/explain/model.ts';
import { describeBound, isNearBound } from '#core/studies/explain/roofline.ts';
import { Button } from '../../ui/components/button.tsx';
import { Badge } from '../../ui/components/layout.tsx';
import styles from './findings.module.css';
import { PatternPicture } from './pattern-picture.tsx';
import { editPlace, isAt, PlaceLink } from './places.tsx';

const ICONS = {
  problem: CircleAlert,
  finding: Lightbulb,
  note: Info,
  none: CircleCheck,
} satisfies Record<string, LucideIcon>;

const PROBLEM_TITLES: Record<Problem['kind'], string> = {
  'out-of-bounds': 'An access out of bounds',
  'local-race': 'A race in local memory',
  'global-race': 'A race in global memory',
  'divergent-barrier': 'A barrier that only some work-items reach',
};

interface EntryProps {
  kind: keyof typeof ICONS;
  title: string;
  isCurrent?: boolean;
  /** What follows the title. */
  tags?: ReactNode;
  picture?: ReactNode;
  children: ReactNode;
}

function Entry({ kind, title, isCurrent, tags, picture, children }: EntryProps): ReactNode {
  const Icon = ICONS[kind];
  return (
    <li data-kind={kind} aria-current={isCurrent} className={styles.entry}>
      <Icon role="img" aria-label={kind} />
      <div className={styles.text}>
        <div className={styles.title}>
          <h3>{title}</h3>
          {tags}
        </div>
        {children}
      </div>
      {picture}
    </li>
  );
}

function EditButton({ place }: { place: Place }): ReactNode {
  return (
    <Button
      variant="link"
      icon={Pencil}
      title="Open this line in Source"
      onClick={() => editPlace(place)}
    >
      Edit
    </Button>
  );
}

/** Why there is no advice, which is as much a result as advice is. */
function NoFindings({ kernel }: { kernel: KernelExplanation }): ReactNode {
  const { totals, whyNoCounts, roofline, isOwnModel, model, sampledGroups } = kernel;
  if (!totals)
    return (
      <Entry
        kind="note"
        title={sampledGroups > 0 ? 'Nothing was counted' : 'Nothing was counted or checked'}
      >
        <p>{whyNoCounts}</p>
      </Entry>
    );
  if (roofline && isOwnModel && isNearBound(roofline))
    return (
      <Entry kind="none" title="Near its bound">
        <p className={styles.muted}>
          It is {describeBound(roofline)}. Only{' '}
          {roofline.bound === 'memory' ? 'moving fewer bytes' : 'doing less arithmetic'} would make
          it much faster.
        </p>
      </Entry>
    );
  return (
    <Entry kind="none" title="No findings">
      <p className={styles.muted}>
        {kernel.isByHardware
          ? 'By the hardware’s counters'
          : `Counted as ${DEVICE_MODELS[model].label}`}
        , no line has one of the slow patterns that were looked for.
      </p>
    </Entry>
  );
}

interface FindingsProps {
  kernel: KernelExplanation;
  selected: Place;
  /** Only problems were looked for. */
  isCheck: boolean;
}

/** Problems, and then findings by their likely gain. */
export function Findings({ kernel, selected, isCheck }: FindingsProps): ReactNode {
  const { problems, findings, totals } = kernel;
  const model = DEVICE_MODELS[kernel.model];
  // A kernel that could not be copied was not checked either.
  const wasChecked = isCheck && kernel.sampledGroups > 0;
  const list = useRef<HTMLUListElement>(null);
  useEffect(() => {
    list.current?.querySelector('[aria-current=true]')?.scrollIntoView({ block: 'nearest' });
  }, [selected.file, selected.line]);
  return (
    <ul ref={list} aria-label="Problems and findings" tabIndex={0} className={styles.list}>
      {problems.map((problem, at) => (
        <Entry
          key={`problem ${at}`}
          kind="problem"
          title={PROBLEM_TITLES[problem.kind]}
          isCurrent={isAt(problem, selected)}
          tags={
            <>
              <PlaceLink place={problem} kernel={kernel} />
              {problem.other && !isAt(problem.other, problem) && (
                <PlaceLink place={problem.other} kernel={kernel} />
              )}
              <EditButton place={problem} />
            </>
          }
        >
          <p>{problem.message}</p>
        </Entry>
      ))}
      {findings.map((finding, at) => (
        <Entry
          key={at}
          kind="finding"
          title={finding.title}
          isCurrent={isAt(finding, selected)}
          picture={<PatternPicture finding={finding} model={model} />}
          tags={
            <>
              <Badge
                tone="warning"
                title={`Derived from the counts, by the ${model.label} model. It is not measured.`}
              >
                may gain {finding.gain.toFixed(1)}×
              </Badge>
              <PlaceLink place={finding} kernel={kernel} />
              <EditButton place={finding} />
            </>
          }
        >
          <p className={styles.muted}>{finding.evidence}</p>
          <p>
            <b>Next:</b> {finding.nextStep}
          </p>
        </Entry>
      ))}
      {wasChecked && problems.length === 0 && (
        <Entry kind="none" title="No problem found">
          <p className={styles.muted}>
            No stray access, race or divergent barrier was seen in {kernel.name}. “How it was
            checked” says how far that reaches.
          </p>
        </Entry>
      )}
      {!wasChecked && findings.length === 0 && (problems.length === 0 || !totals) && (
        <NoFindings kernel={kernel} />
      )}
    </ul>
  );
}
