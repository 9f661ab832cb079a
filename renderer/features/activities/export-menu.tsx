import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { runCommand } from '../../model/base/commands.ts';
import { Button } from '../../ui/components/button.tsx';
import { Menu } from '../../ui/components/menu.tsx';
import { activeRun, useRuns } from '../../model/activities/runs.ts';
import { canExport, EXPORTS } from '../../model/activities/export-run.ts';

const ITEMS = EXPORTS.map(({ format, title, ending }) => ({
  label: `${title}…`,
  detail: ending,
  onSelect: () => runCommand(`file.export-${format}`),
}));

export function ExportMenu(): ReactNode {
  const enabled = useRuns((state) => canExport(activeRun(state)));
  return (
    <Menu items={ITEMS}>
      <Button variant="quiet" icon={Download} disabled={!enabled}>
        Export
      </Button>
    </Menu>
  );
}
