import { fileName } from '#core/app/paths.ts';
import { startRun } from '../../runs/actions.ts';
import { currentDevice } from '../../state/devices.ts';
import { currentTarget } from '../../state/workbench.ts';

export function measureWorkGroups(): void {
  const target = currentTarget();
  if (!target) return;
  const title = `${target.form?.kernel ?? fileName(target.path)}, work-groups`;
  void startRun({ device: currentDevice(), target, workGroups: true }, title);
}
