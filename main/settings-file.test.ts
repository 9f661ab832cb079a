import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { SettingsFile } from './settings-file.ts';
import { temporaryFolder } from './testing/temporary-folder.ts';

test.each(['{"theme": "da', '', '[]', '\0\0\0'])(
  'puts the damaged file %j aside, and goes back to the last good one',
  async (damaged) => {
    const folder = temporaryFolder();
    const path = join(folder, 'settings.json');
    const first = new SettingsFile(path);
    first.change({ theme: 'dark', page: { device: 'pocl' } });
    await first.flush();
    expect(new SettingsFile(path).loadFailure).toBeNull();

    writeFileSync(path, damaged);
    const recovered = new SettingsFile(path);
    expect(recovered.values).toMatchObject({ theme: 'dark', page: { device: 'pocl' } });
    const aside = readdirSync(folder).find((name) => name.includes('damaged'))!;
    expect(recovered.loadFailure?.hint).toContain(aside);
    expect(readFileSync(join(folder, aside), 'utf8')).toBe(damaged);
    expect(new SettingsFile(path).values.theme).toBe('dark');
  },
);

test('a bad field costs only itself, and unknown ones are kept', async () => {
  const path = join(temporaryFolder(), 'settings.json');
  writeFileSync(path, '\ufeff{"window": {"x": "left"}, "recentFiles": ["/a.cl"], "later": 1}');
  const settings = new SettingsFile(path);
  settings.change({ theme: 'light' });
  await settings.flush();
  expect(JSON.parse(readFileSync(path, 'utf8'))).toMatchObject({
    window: null,
    recentFiles: ['/a.cl'],
    later: 1,
  });
});

test('says once that it cannot save', async () => {
  const settings = new SettingsFile(join(temporaryFolder(), 'gone', 'settings.json'));
  const onFailure = (settings.onSaveFailure = vi.fn());
  for (const theme of ['dark', 'light'] as const) {
    settings.change({ theme });
    await settings.flush();
  }
  expect(onFailure).toHaveBeenCalledOnce();
});
