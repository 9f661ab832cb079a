import { create } from 'zustand';
import { toFailure, type Failure } from '#core/base/errors.ts';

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

export const useNotices = create<{ notices: Notice[] }>(() => ({ notices: [] }));
let lastId = 0;

export function notify(notice: Omit<Notice, 'id'>): number {
  const id = ++lastId;
  useNotices.setState(({ notices }) => {
    const problems = notices.filter(({ tone }) => tone === 'problem' || tone === 'warning');
    const outdated = (old: Notice): boolean =>
      (old.tone !== 'progress' && old.message === notice.message) ||
      problems.slice(0, 1 - MOST_PROBLEMS).includes(old);
    return { notices: [...notices.filter((old) => !outdated(old)), { ...notice, id }] };
  });
  if (notice.tone === 'success') setTimeout(() => dismissNotice(id), SUCCESS_SHOWN_MS);
  return id;
}

export function updateNotice(id: number, change: Partial<Notice>): void {
  useNotices.setState(({ notices }) => ({
    notices: notices.map((notice) => (notice.id === id ? { ...notice, ...change } : notice)),
  }));
}

export function dismissNotice(id: number): void {
  useNotices.setState(({ notices }) => ({ notices: notices.filter((notice) => notice.id !== id) }));
}

export function reportFailure({ kind, message, hint }: Failure): void {
  if (kind !== 'cancelled') notify({ tone: 'problem', message, hint });
}

/** For `promise.catch(reportError)`. */
export function reportError(error: unknown): void {
  const failure = toFailure(error);
  if (failure.kind === 'internal') console.error(error);
  reportFailure(failure);
}
