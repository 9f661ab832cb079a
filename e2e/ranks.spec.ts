import { join } from 'node:path';
import { makeJob } from '#core/ranks/testing/make-rank.ts';
import { writeTraceFile } from '#system/trace-files.ts';
import { expect, test } from './support/fixtures.ts';
import { TimelineProbe } from './support/timeline.ts';
import { writeSyntheticTrace } from './support/traces.ts';

test('the files of a job’s ranks open as one run, whose processes fold', async ({
  launchApp,
  folder,
}) => {
  const job = makeJob([1, 1, 9].map((hostMs) => [10, hostMs]));
  const files = job.map(({ name }) => join(folder, name));
  for (const [rank, { trace }] of job.entries()) await writeTraceFile(files[rank], trace);
  let app = await launchApp({ files });
  await expect(app.runs).toHaveText([/run\.0\.json and 2 more.*15 commands/]);
  await app.page.getByRole('tab', { name: /^Findings/ }).click();
  await expect(app.page.getByText('Rank 2 is the straggler: its host is slow')).toBeVisible();

  const timeline = new TimelineProbe(app.page);
  const unfolded = await timeline.drawn();
  await app.menu('timeline.fold');
  const folded = await timeline.drawn();
  const titles = folded.tracks.map(({ title }) => title);
  expect(titles).toEqual(['iterations', 'rank 0', 'rank 1', 'rank 2']);
  expect(unfolded.tracks.length).toBeGreaterThan(titles.length);
  expect(folded.commands).toHaveLength(15);

  await app.close();
  app = await launchApp();
  await app.showEarlierRun('run.0.json');
  expect((await new TimelineProbe(app.page).drawn()).commandCount).toBe(15);

  await app.open(files[0], await writeSyntheticTrace(folder, 'other.json', 10));
  await expect(app.runs).toHaveText([/other\.json/, /run\.0\.json.*5 commands/, /and 2 more/]);
});
