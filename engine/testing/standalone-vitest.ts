/** The part of Vitest that the engine's tests use, for a machine that has Node and no packages. */
import {
  GLOBAL_EXPECT,
  JestAsymmetricMatchers,
  JestChaiExpect,
  JestExtend,
  getState,
  setState,
} from '@vitest/expect';
import * as chai from 'chai';

chai.use(JestExtend);
chai.use(JestChaiExpect);
chai.use(JestAsymmetricMatchers);

export const expect = Object.assign((value: unknown) => chai.expect(value), chai.expect, {
  getState: () => getState(expect as never),
  unreachable: () => chai.assert.fail('This should not have been reached.'),
});
Object.assign(globalThis, { [GLOBAL_EXPECT]: expect });
setState({ assertionCalls: 0 }, expect as never);

class Skipped extends Error {}

function skip(condition: boolean | string, ability?: string): void {
  if (condition) throw new Skipped(ability ?? String(condition));
}

type Step = () => unknown;
type Body = (context: { skip: typeof skip }) => unknown;

const tests: { title: string; body: Body; shouldFail: boolean }[] = [];
const setUps: Step[] = [];
const cleanUps: Step[] = [];
let suite = '';

export const beforeAll = (step: Step) => setUps.push(step);
export const onTestFinished = (step: Step) => cleanUps.unshift(step);

export function describe(title: string, declare: Step): void {
  suite = `${title} > `;
  declare();
  suite = '';
}

type Declare = (title: string, body: Body) => unknown;

const declaring =
  (shouldFail: boolean): Declare =>
  (title, body) =>
    tests.push({ title: suite + title, body, shouldFail });

function withEach(declare: Declare) {
  const each = (rows: unknown[]) => (title: string, body: (...row: unknown[]) => unknown) =>
    rows.forEach((row, index) =>
      declare(`${title} #${index}`, () => (Array.isArray(row) ? body(...row) : body(row))),
    );
  return Object.assign(declare, { each });
}

const runIf = (condition: unknown) =>
  withEach((title, body) =>
    declaring(false)(title, condition ? body : () => skip('what it needs')),
  );

export const test = Object.assign(runIf(true), {
  fails: declaring(true),
  runIf,
  skipIf: (condition: unknown) => runIf(!condition),
});

/** Runs the tests whose titles hold one of `filters`, or else all, and gives the number that failed. */
export async function runDeclaredTests(filters: string[]): Promise<number> {
  for (const step of setUps) await step();
  const chosen = tests.filter(
    ({ title }) => filters.length === 0 || filters.some((part) => title.includes(part)),
  );
  let failures = 0;
  for (const { title, body, shouldFail } of chosen) {
    const began = performance.now();
    const error = await (async () => body({ skip }))().then(
      () => null,
      (thrown: Error) => thrown,
    );
    for (const step of cleanUps.splice(0)) await step();
    if (error instanceof Skipped) console.log(`skip ${title} [lacks ${error.message}]`);
    else if (Boolean(error) === shouldFail)
      console.log(`ok   ${title} (${Math.round(performance.now() - began)} ms)`);
    else
      console.log(
        `FAIL ${title} (failure ${++failures})\n     ${error?.message ?? 'It was expected to fail.'}`,
      );
  }
  console.log(`${failures} failed`);
  return failures;
}
