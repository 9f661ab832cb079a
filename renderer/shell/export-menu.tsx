import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../ui/components/button.tsx';
import { Menu } from '../ui/components/menu.tsx';
import { app } from '../model/app.ts';
import { useModel } from '../ui/host.ts';
import { EXPORTS, PICTURES } from '../model/activities/export.ts';

export default function ExportMenu(): ReactNode {
  const kind = useModel(() => app.onScreen?.saved?.kind);
  const hasPicture = useModel(() =>
    app.commands.state.offered.some((actions) => 'file.export-png' in actions),
  );
  const items = [
    ...EXPORTS.map((how) => ({ ...how, detail: kind && how.endings[kind] })),
    ...PICTURES.map((how) => ({ ...how, detail: hasPicture && `.${how.format}` })),
  ].flatMap(({ format, title, detail }) => {
    const onSelect = () => app.commands.run(`file.export-${format}`);
    return detail ? { label: `${title}…`, detail, onSelect } : [];
  });
  return (
    <Menu items={items}>
      <Button variant="quiet" icon={Download} disabled={items.length === 0}>
        Export
      </Button>
    </Menu>
  );
}
