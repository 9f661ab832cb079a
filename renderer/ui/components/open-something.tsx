import { FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { useHost } from '../host.ts';
import { Button } from './button.tsx';

/** The next steps for a part of the window that has nothing to show. */
export function OpenSomething(): ReactNode {
  const { commands } = useHost();
  return (
    <>
      <Button icon={FolderOpen} onClick={() => commands.run('file.open')}>
        Open a file…
      </Button>
      <Button onClick={() => commands.run('layout.welcome')}>Samples</Button>
    </>
  );
}
