/** One request as a picture: the work-items above, and where they land below. */
import type { ReactNode } from 'react';
import { countOf, formatBytes, formatPercent } from '#core/base/units.ts';
import type { DeviceModel } from '#core/studies/explain/device-models.ts';
import type { Access, KernelFinding } from '#core/studies/explain/model.ts';
import styles from './findings.module.css';
import { layOutBanks, layOutTransactions, type Span } from './pattern-layout.ts';

const WIDTH = 340;
const LANE_HEIGHT = 9;
const MEMORY_TOP = 40;
const MEMORY_HEIGHT = 16;
/** Neighbours stand close together, so that their spreading out can be seen. */
const LANES_SHARE = 0.62;

interface FrameProps {
  above: string;
  below: string;
  height: number;
  children: ReactNode;
}

function Frame({ above, below, height, children }: FrameProps): ReactNode {
  return (
    <div role="img" aria-label={`${above}: ${below}`} className={styles.picture}>
      {above}
      <svg viewBox={`-1 -1 ${WIDTH + 2} ${height + 2}`}>{children}</svg>
      {below}
    </div>
  );
}

function Lanes({ targets }: { targets: (number | null)[] }): ReactNode {
  const step = (WIDTH * LANES_SHARE) / targets.length;
  const bend = (LANE_HEIGHT + MEMORY_TOP) / 2;
  return targets.map((target, lane) => {
    const x = (WIDTH * (1 - LANES_SHARE)) / 2 + (lane + 0.5) * step;
    const to = WIDTH * (target ?? 0);
    return (
      <g key={lane}>
        <rect
          className={target === null ? styles.idle : styles.lane}
          {...{ x: x - 0.35 * step, width: 0.7 * step, height: LANE_HEIGHT, rx: 1 }}
        />
        {target !== null && (
          <path
            className={styles.thread}
            d={`M${x},${LANE_HEIGHT}C${x},${bend} ${to},${bend} ${to},${MEMORY_TOP}`}
          />
        )}
      </g>
    );
  });
}

function Box({ span, className }: { span: Span; className: string }): ReactNode {
  const [x, width] = [WIDTH * span.from, Math.max(1, WIDTH * (span.to - span.from))];
  return <rect {...{ className, x, width, y: MEMORY_TOP, height: MEMORY_HEIGHT }} />;
}

interface AccessProps {
  access: Access;
  model: DeviceModel;
}

function whoOf({ pattern: { offsets, along, bytes } }: Access): string {
  const active = offsets.filter((offset) => offset !== null).length;
  const who =
    along === 'turns'
      ? `${countOf(active, 'turn')} of one work-item`
      : countOf(active, 'neighbouring work-item');
  return `${who}, ${formatBytes(bytes)} each`;
}

function Transactions({ access, model }: AccessProps): ReactNode {
  const { transaction, transactionBytes } = model;
  const { boxes, used, targets, usedShare } = layOutTransactions(access.pattern, transactionBytes);
  const below = `${countOf(boxes.length, transaction)} of ${formatBytes(transactionBytes)}, ${formatPercent(usedShare)} used`;
  return (
    <Frame above={whoOf(access)} below={below} height={MEMORY_TOP + MEMORY_HEIGHT}>
      <Lanes targets={targets} />
      {boxes.map((box, at) => (
        <Box key={at} span={box} className={styles.wasted} />
      ))}
      {used.map((span, at) => (
        <Box key={at} span={span} className={styles.used} />
      ))}
    </Frame>
  );
}

function Banks({ access, banks }: { access: Access; banks: number }): ReactNode {
  const { depths, targets } = layOutBanks(access.pattern, banks);
  const busy = depths.filter((depth) => depth > 0).length;
  const below = `${busy} of ${banks} banks, with up to ${countOf(Math.max(...depths), 'word')} in a queue`;
  return (
    <Frame above={whoOf(access)} below={below} height={MEMORY_TOP + MEMORY_HEIGHT}>
      <Lanes targets={targets} />
      {depths.map((depth, bank) => (
        <Box
          key={bank}
          span={{ from: (bank + 0.1) / banks, to: (bank + 0.9) / banks }}
          className={depth > 1 ? styles.crowded : depth > 0 ? styles.used : styles.idle}
        />
      ))}
    </Frame>
  );
}

function ActiveLanes({ lanes, model }: { lanes: boolean[]; model: DeviceModel }): ReactNode {
  const step = WIDTH / lanes.length;
  const active = lanes.filter(Boolean).length;
  return (
    <Frame
      above={`The ${lanes.length} lanes of a ${model.warp ?? 'group'}`}
      below={`${active} at work, ${lanes.length - active} idle`}
      height={MEMORY_HEIGHT}
    >
      {lanes.map((isActive, lane) => (
        <rect
          key={lane}
          className={isActive ? styles.used : styles.wasted}
          {...{ x: (lane + 0.1) * step, width: 0.8 * step, height: MEMORY_HEIGHT }}
        />
      ))}
    </Frame>
  );
}

export function PatternPicture({
  finding,
  model,
}: {
  finding: KernelFinding;
  model: DeviceModel;
}): ReactNode {
  const { access, lanes } = finding;
  if (lanes?.length) return <ActiveLanes lanes={lanes} model={model} />;
  if (!access?.pattern.offsets.some((offset) => offset !== null)) return null;
  if (access.space === 'local' && model.banks) return <Banks access={access} banks={model.banks} />;
  return <Transactions access={access} model={model} />;
}
