import { FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { runCommand } from '../../model/app/commands.ts';
import { Button } from '../../ui/components/button.tsx';
import { showWelcome } from '../../model/app/layout.ts';

/** The next steps for a part of the window that has nothing to show. */
export function OpenSomething(): ReactNode {
  return (
    <>
      <Button icon={FolderOpen} onClick={() => runCommand('file.open')}>
        Open a file…
      </Button>
      <Button onClick={showWelcome}>Samples</Button>
    </>
  );
}
