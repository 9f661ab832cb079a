import type { ReactNode } from 'react';
import type { BufferPreview } from '#core/workload/file/preview.ts';
import type { Trace } from '#core/trace/model.ts';
import type { MeasuredLaunch } from '#core/analysis/work-groups/launch.ts';
import { Section } from '../../ui/components/layout.tsx';
import { Picture } from '../../ui/components/picture.tsx';
import type { Size } from '../../ui/components/use-size.ts';
import styles from './work-groups.module.css';

/** A picture may have been scaled down, which rounds its sides. */
function hasShapeOf({ width, height }: Size, [across, down]: number[]): boolean {
  return Math.abs(width * down - height * across) <= Math.max(across, down);
}

interface OutputPictureProps {
  trace: Trace;
  launch: MeasuredLaunch;
  previews: readonly BufferPreview[];
}

/** A buffer that the kernel writes, where it has the NDRange's shape. */
export function OutputPicture({ trace, launch, previews }: OutputPictureProps): ReactNode {
  const global = launch.range?.global ?? [];
  const written = (trace.traits[trace.commands.traits[launch.row]].writes ?? []).map(
    ({ buffer }) => trace.buffers.find(({ id }) => id === buffer)?.name,
  );
  const preview = previews.find(
    ({ name, picture }) =>
      written.includes(name) && picture && global.length > 1 && hasShapeOf(picture, global),
  );
  if (!preview?.picture) return null;
  return (
    <Section title="Output">
      <Picture
        label={`The buffer ${preview.name} as a picture`}
        className={styles.picture}
        {...preview.picture}
      />
      <p className={styles.caption}>{preview.name}, after the run</p>
    </Section>
  );
}
