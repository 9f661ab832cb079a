import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { JobTraces } from '#core/capture/collector.ts';
import { parseWorkload } from '#core/workload/file/parse.ts';
import { readSavedFile, readTraceFile } from '#system/trace-files.ts';
import { RunStore } from './run-store.ts';
import { SettingsFile } from './settings-file.ts';
import { copyFirstRelease } from './testing/first-release.ts';
import { temporaryFolder } from './testing/temporary-folder.ts';

test('every run that the first release kept opens whole', async () => {
  const onDropped = vi.fn();
  const store = new RunStore(copyFirstRelease(temporaryFolder()).runs, onDropped);
  const opened = [];
  for (const { id, title, status, source, commandCount } of await store.list()) {
    const traces = new JobTraces();
    for await (const [message] of store.replay(id))
      if (message.kind === 'capture') traces.add(message);
    const trace = source.kind === 'file' ? await readTraceFile(source.path) : traces.finish()[0]!;
    expect(trace.commands.count).toBe(commandCount);
    opened.push([title, status, commandCount, trace.workGroups.length]);
  }
  expect(opened).toEqual([
    ['scale.trace.json', 'done', 3, 0],
    ['scale · in-order', 'done', 3, 0],
    ['scale · local 16', 'done', 3, 1],
    ['scale · local 16', 'done', 3, 0],
    ['scenarios plain', 'done', 12, 0],
    ['endless · in-order', 'stopped', 3, 0],
  ]);
  expect(onDropped).not.toHaveBeenCalled();
});

test('its settings lose nothing', () => {
  const path = join(copyFirstRelease(temporaryFolder()).userData, 'settings.json');
  const stored = JSON.parse(readFileSync(path, 'utf8'));
  expect(stored.theme).toBe('dark');
  expect(new SettingsFile(path)).toMatchObject({ loadFailure: null, values: stored });
});

test('its saved sweep and its captured workload open', async () => {
  const { project } = copyFirstRelease(temporaryFolder());
  const path = join(project, 'cpu.bandwidth.json');
  const { device, points, bothWays } = JSON.parse(readFileSync(path, 'utf8'));
  expect(points.length).toBeGreaterThan(50);
  expect(await readSavedFile(path)).toMatchObject({
    sweep: { device, points: [...points, ...bothWays] },
  });

  const workload = join(project, 'add.workload.json');
  expect(parseWorkload(readFileSync(workload, 'utf8'), workload).document).toMatchObject({
    title: 'add',
  });
});
