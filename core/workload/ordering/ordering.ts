import type { Plan } from '../plan/model.ts';
import type { Workload } from '../plan/workload.ts';

export type Orderable = Pick<Workload, 'steps' | 'memories' | 'queues' | 'hostActions'>;
export type Schedule = Pick<Plan, 'queues' | 'commands'> & { commandOf: Uint32Array };

export interface OrderingOptions {
  /** The N of `queues:N`. */
  count: number;
  /** Issue level by level. */
  breadth: boolean;
}

export interface Ordering {
  name: string;
  summary: string;
  /** Its name is followed by `:N`. */
  takesCount?: boolean;
  schedule(workload: Orderable, options: OrderingOptions): Schedule;
}
