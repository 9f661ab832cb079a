import { Lightbulb } from 'lucide-react';
import type { ReactNode } from 'react';
import { NoAnalysis } from '../no-analysis.tsx';
import { app } from '../../../../model/app.ts';
import { useModel } from '../../../../ui/host.ts';
import { FindingList } from './finding-list.tsx';
import styles from './findings.module.css';
import { TimeAccount } from './time-account.tsx';

export default function FindingsPanel(): ReactNode {
  const run = useModel(() => app.run?.state ?? null);
  if (!run?.trace || !run.analysis)
    return <NoAnalysis run={run} icon={Lightbulb} subject="findings" />;
  return (
    <div className={styles.findings}>
      <div role="region" aria-label="Findings and warnings" tabIndex={0}>
        <FindingList trace={run.trace} analysis={run.analysis} />
      </div>
      <div role="region" aria-label="Where the time went" tabIndex={0}>
        <TimeAccount trace={run.trace} analysis={run.analysis} />
      </div>
    </div>
  );
}
