import { FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { runCommand } from '../commands/registry.ts';
import { Button } from '../components/button.tsx';
import { showWelcome } from '../state/layout.ts';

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
