import type { ReactNode } from 'react';
import {
  formatOrdering,
  ORDERINGS,
  orderingsFor,
  parseOrdering,
  type OrderingChoice as Choice,
} from '#core/workload/ordering/index.ts';
import { Checkbox, Select } from '../ui/components/inputs.tsx';
import { app } from '../model/app.ts';
import { useModel } from '../ui/host.ts';
import { DEFAULT_ORDERING } from '../model/workbench/workbench.ts';
import styles from './toolbar.module.css';

const QUEUE_COUNTS = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64];
const FIRST_QUEUE_COUNT = 3;

/** A workload may name an ordering that does not exist, which its build then reports. */
function parseOrDefault(name: string): Choice {
  try {
    return parseOrdering(name);
  } catch {
    return parseOrdering(DEFAULT_ORDERING);
  }
}

export default function OrderingChoice(): ReactNode {
  const choice = parseOrDefault(useModel(() => app.workbench.state.ordering));
  const api = useModel(() => app.workbench.api);
  const change = (part: Partial<Choice>) =>
    app.workbench.chooseOrdering(formatOrdering({ ...choice, ...part }));
  const counts = [...new Set([...QUEUE_COUNTS, choice.count])].sort((a, b) => a - b);
  return (
    <>
      <Select
        aria-label="Ordering"
        title={choice.ordering.summary}
        className={styles.ordering}
        value={choice.ordering.name}
        options={orderingsFor(api, choice.ordering).map(({ name }) => ({
          value: name,
          label: name,
        }))}
        onChange={(chosen) =>
          change({
            ordering: ORDERINGS.find(({ name }) => name === chosen),
            count: FIRST_QUEUE_COUNT,
          })
        }
      />
      {choice.ordering.takesCount && (
        <Select
          aria-label="Number of queues"
          className={styles.queues}
          value={String(choice.count)}
          options={counts.map((count) => ({ value: String(count), label: String(count) }))}
          onChange={(count) => change({ count: Number(count) })}
        />
      )}
      <div className={styles.modifiers}>
        <Checkbox
          label="pinned"
          title="Transfer from and to page-locked host memory"
          checked={choice.pinned}
          onChange={(pinned) => change({ pinned })}
        />
        <Checkbox
          label="breadth"
          title="Issue the commands level by level, not chain by chain"
          checked={choice.breadth}
          onChange={(breadth) => change({ breadth })}
        />
      </div>
    </>
  );
}
