import { expect, test } from 'vitest';
import { compile } from '#engine/machine/recording/testing/compile.ts';
import { ON_POCL, suiteFolder } from '#engine/machine/recording/testing/record.ts';
import { runCli, scratchFolder } from '../testing/run-cli.ts';

const habits = compile('habits', suiteFolder(), ['-g', '-lOpenCL']);

async function recorded(habit: string, env = {}) {
  const here = { cwd: scratchFolder(), env: { ...ON_POCL, ...env } };
  const report = (
    await runCli(['record', '-o', 't.json', '--json', '--', habits, habit], here)
  ).json();
  return {
    report,
    run: (...args) => runCli(args, here),
    codes: report.findings.map(({ code }) => code),
  };
}

test.each([
  ['finishing', 'needless-synchronisation', 'finishing'],
  ['building', 'repeated-build', 'buildSource'],
  ['allocating', 'repeated-allocation', 'allocating'],
])('%s gets advice at its line, until it follows it', async (habit, code, site) => {
  const { report } = await recorded(habit);
  const finding = report.findings.find((each) => each.code === code);
  expect(finding.callSite.function).toBe(site);
  expect(finding.gainNs).toBeGreaterThan(0);
  expect(finding.gainNs).toBeLessThan(report.wallNs);
  expect(report.wallParts.reduce((sum, { ns }) => sum + ns, 0)).toBe(report.wallNs);
  expect((await recorded(habit, { TEST_ADVISED: '1' })).codes).not.toContain(code);
});

test('a range narrows a report, an export and a comparison', async () => {
  const { report, run } = await recorded('computing');
  expect(report.iterations.count).toBe(21);
  expect(report.callSites.find((site) => site.function === 'launch').count).toBe(21);

  const part = (
    await run('report', 't.json', '--range', 'iteration:3', '--what-if', 'spin', '--json')
  ).json();
  expect(part).toMatchObject({
    range: 'iteration:3',
    commandCount: 2,
    whatIf: [{ kernel: 'spin', factor: 2 }],
  });
  await run('export', 't.json', '--range', 'iteration:3', '-o', 'part.json');
  expect((await run('report', 'part.json', '--json')).json()).toMatchObject({
    wallNs: part.wallNs,
    commandCount: 2,
  });
  expect((await run('export', 't.json', '--range', 'steady', '-o', 't.json')).status).toBe(2);
  expect((await run('compare', 't.json', 't.json', '--range', 'steady')).stdout).toContain(
    'Each iteration',
  );

  const refused = await run('report', 't.json', '--range', 'iteration:99');
  expect([refused.status, refused.stderr]).toEqual([
    2,
    expect.stringContaining('Choose from 1 to 21'),
  ]);
});
