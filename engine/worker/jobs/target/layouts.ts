import { inputError } from '#core/base/errors.ts';
import type { TypeLayout } from '#core/workload/program/model.ts';
import type { Environment } from '#core/workload/file/environment.ts';
import type { Session } from '../../../backends/session.ts';

type Question = Parameters<Environment['layoutOf']>;

class Unanswered extends Error {
  constructor(readonly question: Question) {
    super();
  }
}

async function ask(
  session: Session,
  [programs, typeName, fieldNames]: Question,
): Promise<TypeLayout> {
  for (const [index, program] of programs.entries()) {
    try {
      return await session.layoutOf(program, typeName, fieldNames);
    } catch (error) {
      if (index === programs.length - 1) throw error;
    }
  }
  throw inputError(`"${typeName}" is not a built-in type, and there is no program to declare it.`);
}

/**
 * Runs synchronous `work` that needs layouts, which only a kernel on the device can give. It starts
 * again after each new answer. A refusal is thrown inside it too, where it gets its line.
 */
export async function withLayouts<T>(
  session: Session,
  work: (layoutOf: Environment['layoutOf']) => T,
): Promise<T> {
  const answers = new Map<string, PromiseSettledResult<TypeLayout>>();
  for (;;) {
    try {
      return work((...question) => {
        const answer = answers.get(JSON.stringify(question));
        if (!answer) throw new Unanswered(question);
        if (answer.status === 'rejected') throw answer.reason;
        return answer.value;
      });
    } catch (error) {
      if (!(error instanceof Unanswered)) throw error;
      const [answer] = await Promise.allSettled([ask(session, error.question)]);
      answers.set(JSON.stringify(error.question), answer);
    }
  }
}
