import type { CommandType } from '#core/trace/model.ts';

/** Commands are coloured by kind, and a kind has the same colour everywhere. */
export const KIND_LABELS = {
  upload: 'Upload',
  download: 'Download',
  copy: 'Copy, fill',
  map: 'Map',
  kernel: 'Kernel',
  sync: 'Synchronisation',
} as const;
export type CommandKind = keyof typeof KIND_LABELS;

export const COMMAND_KINDS = Object.keys(KIND_LABELS) as CommandKind[];

export const KIND_OF_TYPE: Record<CommandType, CommandKind> = {
  kernel: 'kernel',
  write: 'upload',
  read: 'download',
  copy: 'copy',
  fill: 'copy',
  migrate: 'copy',
  map: 'map',
  unmap: 'map',
  marker: 'sync',
  barrier: 'sync',
  user: 'sync',
  other: 'sync',
};

/** For styles. A canvas, or a picture that leaves the window, takes `useTheme().kinds`. */
export function kindColor(kind: CommandKind): string {
  return `var(--kind-${kind})`;
}
