import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../ui/components/button.tsx';
import { Menu } from '../ui/components/menu.tsx';
import { app } from '../model/app.ts';
import { useModel } from '../ui/host.ts';
import { EXPORTS } from '../model/activities/export.ts';

export default function ExportMenu(): ReactNode {
  const kind = useModel(() => app.onScreen?.saved?.kind);
  const items = EXPORTS.flatMap(({ format, title, endings }) => {
    const detail = kind && endings[kind];
    const onSelect = () => app.commands.run(`file.export-${format}`);
    return detail ? { label: `${title}…`, detail, onSelect } : [];
  });
  return (
    <Menu items={items}>
      <Button variant="quiet" icon={Download} disabled={!kind}>
        Export
      </Button>
    </Menu>
  );
}
