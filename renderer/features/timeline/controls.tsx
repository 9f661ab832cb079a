import {
  ChevronsDownUp,
  ImageDown,
  Maximize2,
  Palette,
  Route,
  Spline,
  ChartNoAxesGantt,
  ZoomIn,
  ZoomOut,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { formatCount } from '#core/base/units.ts';
import { EXPORTS } from '../../ui/charts/export-chart.ts';
import { Button, IconButton } from '../../ui/components/button.tsx';
import { Menu } from '../../ui/components/menu.tsx';
import { app } from '../../model/app.ts';
import { toggleOption } from './navigation.ts';
import styles from './view.module.css';

/** Lanes for stages are packed in the window, which takes a frame or two at this size. */
export const MOST_STAGED_COMMANDS = 100_000;

interface ToggleProps {
  option: Parameters<typeof toggleOption>[0];
  isOn: boolean | null;
  icon: LucideIcon;
  label: string;
  /** Where the label is too long to show. */
  text?: string;
  title: string;
}

function Toggle({ option, isOn, label, text = label, ...shown }: ToggleProps): ReactNode {
  return (
    <Button
      variant="quiet"
      aria-label={label}
      aria-pressed={isOn === true}
      disabled={isOn === null}
      onClick={() => toggleOption(option)}
      {...shown}
    >
      <span className={styles.wideOnly}>{text}</span>
    </Button>
  );
}

interface LayerTogglesProps {
  /** Null where the layer cannot be shown. */
  stages: boolean | null;
  criticalPath: boolean | null;
  byName: boolean | null;
  arrows: boolean;
  /** Whether there are processes to fold. */
  folds: boolean;
}

export function LayerToggles({
  stages,
  criticalPath,
  byName,
  arrows,
  folds,
}: LayerTogglesProps): ReactNode {
  return (
    <div role="group" aria-label="Layers" className={styles.buttons}>
      {folds && (
        <IconButton
          icon={ChevronsDownUp}
          label="Fold or unfold all processes (P)"
          onClick={() => app.run?.foldAll()}
        />
      )}
      <Toggle
        option="byName"
        isOn={byName}
        icon={Palette}
        label="Colour by name"
        text="By name"
        title="Colour by name: give each of the 20 longest-running kernels a colour of its own (N)"
      />
      <Toggle
        option="stages"
        isOn={stages}
        icon={ChartNoAxesGantt}
        label="Stages"
        title={
          stages === null
            ? `Stages: for up to ${formatCount(MOST_STAGED_COMMANDS)} commands. Point at a command to see its stages.`
            : 'Stages: draw each command from when it was queued (Q)'
        }
      />
      <Toggle
        option="arrows"
        isOn={arrows}
        icon={Spline}
        label="Arrows"
        title="Arrows: draw wait lists, where few commands are in sight"
      />
      <Toggle
        option="criticalPath"
        isOn={criticalPath}
        icon={Route}
        label="Critical path"
        title="Critical path: the chain of commands that set the elapsed time (C)"
      />
    </div>
  );
}

export function ViewButtons({ onExport }: { onExport(extension: 'png' | 'svg'): void }): ReactNode {
  const items = EXPORTS.flatMap(({ label, extension }) =>
    extension === 'csv'
      ? []
      : { label, detail: extension.toUpperCase(), onSelect: () => onExport(extension) },
  );
  return (
    <div className={styles.buttons}>
      <IconButton
        icon={ZoomIn}
        label="Zoom in (W)"
        onClick={() => app.commands.run('time.zoom-in')}
      />
      <IconButton
        icon={ZoomOut}
        label="Zoom out (S)"
        onClick={() => app.commands.run('time.zoom-out')}
      />
      <IconButton
        icon={Maximize2}
        label="Show all (0)"
        onClick={() => app.commands.run('time.show-all')}
      />
      <Menu items={items}>
        <IconButton icon={ImageDown} label="Save the timeline as a picture" />
      </Menu>
    </div>
  );
}
