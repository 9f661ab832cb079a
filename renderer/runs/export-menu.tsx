import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { runCommand } from '../commands/registry.ts';
import { Button } from '../components/button.tsx';
import { Menu } from '../components/menu.tsx';
import { activeRun, useRuns } from '../state/runs.ts';
import { canExport, EXPORTS } from './export-run.ts';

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
