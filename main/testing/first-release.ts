import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const FIXTURES = fileURLToPath(new URL('../../e2e/fixtures/first-release', import.meta.url));

/** Copies in what the first release stored: `user-data`, and the `project` that it names. */
export function copyFirstRelease(folder: string) {
  cpSync(FIXTURES, folder, { recursive: true });
  const [project, userData] = [join(folder, 'project'), join(folder, 'user-data')];
  const runs = join(userData, 'runs');
  const summaries = readdirSync(runs).map((id) => join(runs, id, 'run.json'));
  for (const path of [join(userData, 'settings.json'), ...summaries])
    writeFileSync(path, readFileSync(path, 'utf8').replaceAll('/tmp/project', project));
  return { project, userData, runs };
}
