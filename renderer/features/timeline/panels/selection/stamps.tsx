import type { ReactNode } from 'react';
import { formatCount, formatDuration } from '#core/base/units.ts';
import { stagesOf, type Stage } from '#core/timeline/stages.ts';
import { COMMAND_TYPES, type CommandRow, type CommandTable } from '#core/trace/model.ts';
import { Swatch } from '../../../../ui/components/legend.tsx';
import { KIND_OF_TYPE, kindColor } from '../../../../ui/styles/kinds.ts';
import { useTheme } from '../../../../ui/styles/theme.ts';
import { stageColor } from '../../../../ui/timeline/draw/stages.ts';
import { STAGE_LABELS } from '../../../../ui/timeline/scene/facts.ts';
import styles from './selection.module.css';

/** Each stamp, with the stage that it begins. */
const STAMPS = [
  ['queued', 'queued'],
  ['submit', 'submitted'],
  ['start', 'running'],
  ['end', 'children'],
  ['complete', null],
] as const;

export function Stamps({ commands, row }: { commands: CommandTable; row: CommandRow }): ReactNode {
  const theme = useTheme();
  const stages = stagesOf(commands, row);
  const running = kindColor(KIND_OF_TYPE[COMMAND_TYPES[commands.type[row]]]);
  const colorOf = ({ name }: Stage): string => {
    if (name === 'queued' || name === 'submitted') return stageColor(theme, name);
    return name === 'running' ? running : `color-mix(in srgb, ${running} 40%, transparent)`;
  };
  return (
    <>
      {stages.length > 0 && (
        <div aria-hidden className={styles.stageBar}>
          {stages.map((stage) => (
            <span
              key={stage.name}
              style={{ flexGrow: stage.end - stage.start, background: colorOf(stage) }}
            />
          ))}
        </div>
      )}
      <table aria-label="Stamps" className={styles.stamps}>
        <tbody>
          {STAMPS.map(([stamp, begins]) => {
            const time = commands[stamp][row];
            const stage = stages.find(({ name }) => name === begins);
            if (stamp === 'complete' && Number.isNaN(time)) return null;
            return (
              <tr key={stamp}>
                <th scope="row">{stamp}</th>
                <td>{Number.isNaN(time) ? 'none' : `${formatCount(time)} ns`}</td>
                <td className={styles.stage}>
                  {stage && (
                    <>
                      <Swatch color={colorOf(stage)} /> {STAGE_LABELS[stage.name]}
                    </>
                  )}
                </td>
                <td title={stage && `${formatCount(stage.end - stage.start)} ns`}>
                  {stage && formatDuration(stage.end - stage.start)}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </>
  );
}
