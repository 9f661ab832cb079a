import type { ReactNode } from 'react';
import { fileName } from '#core/base/paths.ts';
import type { Place } from '#core/studies/explain/model.ts';
import { app } from '../../model/app.ts';
import { Button } from '../../ui/components/button.tsx';

export function isAt(one: Place | null | undefined, other: Place): boolean {
  return one?.line === other.line && one.file === other.file;
}

/** Its file is named only where that is not the kernel's own. */
export function nameOfPlace({ file, line }: Place, kernel: Place): string {
  return file === kernel.file ? `Line ${line}` : `${fileName(file)}:${line}`;
}

export function editPlace({ file, line }: Place): void {
  const place = { file, line, column: 1, severity: 'note', message: '' } as const;
  app.notices.attempt(app.workbench.showPlace(place, app.explanations.shown?.path));
}

export function PlaceLink({ place, kernel }: { place: Place; kernel: Place }): ReactNode {
  return (
    <Button variant="link" onClick={() => app.explanations.choosePlace(place)}>
      {nameOfPlace(place, kernel)}
    </Button>
  );
}
