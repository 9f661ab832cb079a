import { toFailure, type Failure } from '#core/base/errors.ts';
import { whileBusy } from '../../platform/busy.ts';
import { Store, type Changes } from './store.ts';

export interface Notice {
  id: number;
  /** Success goes by itself, progress when its work ends, and the others when dismissed. */
  tone: 'problem' | 'warning' | 'success' | 'progress';
  message: string;
  hint?: string;
  action?: { label: string; run(): void };
}

const SUCCESS_SHOWN_MS = 4000;
const MOST_PROBLEMS = 4;

export class Notices extends Store<{ all: Notice[] }> {
  private lastId = 0;

  constructor(changes: Changes) {
    super(changes, { all: [] });
  }

  show(notice: Omit<Notice, 'id'>): number {
    const id = ++this.lastId;
    const { all } = this.state;
    const problems = all.filter(({ tone }) => tone === 'problem' || tone === 'warning');
    const outdated = (old: Notice): boolean =>
      (old.tone !== 'progress' && old.message === notice.message) ||
      problems.slice(0, 1 - MOST_PROBLEMS).includes(old);
    this.set({ all: [...all.filter((old) => !outdated(old)), { ...notice, id }] });
    if (notice.tone === 'success') setTimeout(() => this.dismiss(id), SUCCESS_SHOWN_MS);
    return id;
  }

  update(id: number, change: Partial<Notice>): void {
    this.set({ all: this.state.all.map((old) => (old.id === id ? { ...old, ...change } : old)) });
  }

  dismiss(id: number): void {
    this.set({ all: this.state.all.filter((notice) => notice.id !== id) });
  }

  reportFailure({ kind, message, hint }: Failure): void {
    if (kind !== 'cancelled') this.show({ tone: 'problem', message, hint });
  }

  readonly reportError = (error: unknown): void => {
    const failure = toFailure(error);
    if (failure.kind === 'internal') console.error(error);
    this.reportFailure(failure);
  };

  /** For work that nobody awaits: the page is busy meanwhile, and a failure is shown. */
  attempt(work: Promise<unknown>): void {
    whileBusy(work).catch(this.reportError);
  }
}
