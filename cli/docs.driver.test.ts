/** A block marked `sh` is one that works as written, in a checkout. */
import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { SHELL_FOR_SSH } from '#engine/machine/ssh/testing/shell-for-ssh.ts';
import { installation, packageRoot } from '#system/installation/index.ts';
import { scratchFolder } from './testing/run-cli.ts';

const PAGES = [
  'README.md',
  ...readdirSync(join(packageRoot, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const textOf = (page) => readFileSync(join(packageRoot, page), 'utf8');
const blocksOf = (page, language) =>
  [...textOf(page).matchAll(/^```(\w*)\n([^]*?)^```/gm)]
    .filter((match) => match[1] === language)
    .map((match) => match[2]);
const scriptOf = (page) =>
  blocksOf(page, 'sh')
    .filter((block) => !block.startsWith('npm '))
    .join('');

/** What the page says that its commands show. */
const SHOWN = {
  'docs/tutorial-kernel.md': /brighten\.cl:5: Uncoalesced stores of out[^]*Store transactions.*÷8/,
  'docs/tutorial-program.md': /clFinish at diffuse\.c:44[^]*after\.json.* to /,
  'docs/tutorial-server.md': /^queues:3\+pinned .* to /m,
};

test.for(PAGES.filter(scriptOf))('the commands of %s work', async (page) => {
  const folder = scratchFolder();
  for (const part of ['examples', 'sample-kernels'])
    cpSync(join(packageRoot, part), join(folder, part), { recursive: true });
  for (const part of ['bin', 'far']) mkdirSync(join(folder, part));
  symlinkSync(installation.cli, join(folder, 'bin/clscope'));
  for (const block of blocksOf(page, 'jsonc'))
    await writeFile(join(folder, /[\w.]+json/.exec(block)[0]), block);
  const env = {
    ...process.env,
    PATH: `${join(folder, 'bin')}:${process.env.PATH}`,
    CLSCOPE_SSH: SHELL_FOR_SSH,
    FAR_HOME: join(folder, 'far'),
  };
  const ran = await promisify(execFile)('sh', ['-ec', scriptOf(page)], { cwd: folder, env });
  expect(ran.stdout).toMatch(SHOWN[page] ?? /\d/);
});

test.for(PAGES)('the links of %s lead somewhere', (page) => {
  const anchorsOf = (file) =>
    [...textOf(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = [...textOf(page).matchAll(/\]\(([^)#:]*)(?:#([^)]*))?\)/g)].filter(
    ([, path, anchor]) => {
      const file = path ? join(dirname(page), path) : page;
      return !existsSync(join(packageRoot, file)) || (anchor && !anchorsOf(file).includes(anchor));
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});
