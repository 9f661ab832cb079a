import { FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { runCommand } from '../../model/base/commands.ts';
import { Button } from './button.tsx';
import { showWelcome } from '../../model/base/layout.ts';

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
