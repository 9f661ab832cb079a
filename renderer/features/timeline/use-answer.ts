import { useEffect, useState } from 'react';
import { reportError } from '../../model/base/notices.ts';

export type Question<Answer> = (signal: AbortSignal) => Promise<Answer>;

/**
 * Asks whenever the question changes. The last answer stays until the next one comes, so that
 * nothing flickers; `current` says whether it belongs to this question.
 */
export function useAnswer<Answer>(question: Question<Answer> | null): {
  answer: Answer | null;
  current: boolean;
} {
  const [last, setLast] = useState<{ question: Question<Answer>; answer: Answer } | null>(null);
  if (!question && last) setLast(null);
  useEffect(() => {
    const asking = new AbortController();
    question?.(asking.signal).then((answer) => setLast({ question, answer }), reportError);
    return () => asking.abort();
  }, [question]);
  return { answer: last?.answer ?? null, current: last?.question === question };
}
