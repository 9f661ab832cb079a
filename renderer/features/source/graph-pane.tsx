import { curveBasis, line } from 'd3';
import { Workflow } from 'lucide-react';
import { useId, useMemo, type ReactNode } from 'react';
import { countOf, formatCount } from '#core/base/units.ts';
import type { WorkloadFile } from '#core/workload/file/parse.ts';
import { EmptyState } from '../../ui/components/empty-state.tsx';
import { kindLegendItems, Legend } from '../../ui/components/legend.tsx';
import { COMMAND_KINDS, KIND_OF_TYPE, kindColor } from '../../ui/styles/kinds.ts';
import { app } from '../../model/app.ts';
import { useModel, useModelParts, useAnswer } from '../../ui/host.ts';
import { layOut, NODE_HEIGHT, type GraphLayout, type Point } from './graph-layout.ts';
import styles from './graph-pane.module.css';

/** More cannot be taken in by eye, and would make typing wait for the layout. */
const MOST_NODES = 100;
/** A wider graph shrinks to fit, but only as far as its labels stay readable. */
const LEAST_SCALE = 0.8;

const curveThrough = line<Point>(
  ({ x }) => x,
  ({ y }) => y,
).curve(curveBasis);

export default function GraphPane({ workload }: { workload: WorkloadFile }): ReactNode {
  const device = useModel(() => app.devices.state.chosen) ?? undefined;
  const parameters = useModelParts(() => app.workbench.state.parameters);
  const programs = useModel(() => app.workbench.state.inspection?.programs);
  const question = useMemo(
    () => ({ workload, device, programs, parameters, maxNodes: MOST_NODES }),
    [workload, device, programs, parameters],
  );
  // The last graph stays until the next is ready, so that the pane does not blink with each edit.
  const { answer, failure } = useAnswer('graph', question).last ?? {};
  const drawn = useMemo(
    () => (answer ? { ...layOut(answer), stepCount: answer.stepCount } : failure),
    [answer, failure],
  );

  if (!drawn) return <EmptyState busy title="Working out the steps" />;
  if ('message' in drawn) {
    return (
      <EmptyState icon={Workflow} title="The steps cannot be worked out">
        {drawn.message} {drawn.hint}
      </EmptyState>
    );
  }
  const { nodes, stepCount } = drawn;
  const kinds = COMMAND_KINDS.filter((kind) =>
    nodes.some(({ type }) => KIND_OF_TYPE[type] === kind),
  );
  const steps = countOf(stepCount, 'step');
  return (
    <div className={styles.pane}>
      <div role="group" tabIndex={0} aria-label="Dependency graph" className={styles.scroller}>
        <Drawing {...drawn} />
      </div>
      <div className={styles.caption}>
        {!programs && <p>Until the program is built, a kernel’s dependencies are approximate.</p>}
        <Legend items={kindLegendItems(kinds)} />
        {nodes.length < stepCount ? `The first ${formatCount(nodes.length)} of ${steps}` : steps}
      </div>
    </div>
  );
}

function Drawing({ width, height, nodes, edges }: GraphLayout): ReactNode {
  const arrow = useId();
  return (
    <svg
      role="img"
      aria-label={`${countOf(nodes.length, 'step')} with ${countOf(edges.length, 'dependency', 'dependencies')}`}
      viewBox={`0 0 ${width} ${height}`}
      style={{ minWidth: width * LEAST_SCALE, maxWidth: width }}
    >
      <marker id={arrow} markerWidth="6" markerHeight="6" refX="6" refY="3" orient="auto">
        <path d="M0 0 6 3 0 6z" className={styles.arrow} />
      </marker>
      {edges.map((points, index) => (
        <path
          key={index}
          d={curveThrough(points) ?? ''}
          markerEnd={`url(#${arrow})`}
          className={styles.edge}
        />
      ))}
      {nodes.map(({ x, y, width, label, detail, type }, index) => (
        <g
          key={index}
          className={styles.node}
          color={kindColor(KIND_OF_TYPE[type])}
          transform={`translate(${x - width / 2} ${y - NODE_HEIGHT / 2})`}
        >
          <rect width={width} height={NODE_HEIGHT} rx="4" />
          <text x="9" y={detail ? 14.5 : 21} className={styles.label}>
            {label}
          </text>
          <text x="9" y="27.5" className={styles.detail}>
            {detail}
          </text>
        </g>
      ))}
    </svg>
  );
}
