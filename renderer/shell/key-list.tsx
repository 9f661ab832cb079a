import type { ReactNode } from 'react';
import { Dialog } from '../ui/components/dialog.tsx';
import { app } from '../model/app.ts';
import { useModel } from '../ui/host.ts';
import type { Command } from '../model/base/commands.ts';
import styles from './key-list.module.css';
import { describeKey } from './keys.ts';

function Binding({ title, keys = [], gestures = [] }: Command): ReactNode {
  const isMac = app.startup.platform === 'darwin';
  return (
    <div className={styles.binding}>
      <dt>{title.replace(/…$/, '')}</dt>
      <dd>
        {gestures.length > 0 && <span>{gestures.join(', ')}</span>}
        {keys.map((key) => (
          <kbd key={key}>{describeKey(key, isMac)}</kbd>
        ))}
      </dd>
    </div>
  );
}

export default function KeyList({ onClose }: { onClose: () => void }): ReactNode {
  const commands = useModel(() => app.commands.state.all);
  const bound = commands.filter(({ keys, gestures }) => keys?.length || gestures?.length);
  const sections = [...new Set(bound.map(({ section }) => section))];
  return (
    <Dialog title="Keys" open onClose={onClose} width={900}>
      <div className={styles.sections} tabIndex={0} role="group" aria-label="Keys by section">
        {sections.map((section) => (
          <section key={section}>
            <h3>{section}</h3>
            <dl>
              {bound
                .filter((command) => command.section === section)
                .map((command) => (
                  <Binding key={command.id} {...command} />
                ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
