import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../cli/testing/run-cli.ts';
import { framesAt, shortName } from './binutils.ts';

test.each([
  ['step.constprop.0', 'step'],
  ['avfilter_graph_config@@LIBAVFILTER_8', 'avfilter_graph_config'],
  ['ns::Grid<float>::run(void (*)(int), int) const [clone .isra.0]', 'ns::Grid<float>::run'],
  ['(anonymous namespace)::step(int)', '(anonymous namespace)::step'],
  ['main::{lambda(int)#1}::operator()(int) const', 'main::{lambda(int)#1}::operator()'],
  ['operator()', 'operator()'],
])('%s is shown as %s', (symbol, name) => expect(shortName(symbol)).toBe(name));

test.each(['-gdwarf-4', '-gdwarf-5'])('a header’s function has its own file (%s)', async (flag) => {
  const cwd = scratchFolder();
  const [header, main, program] = ['my (own): é/step.h', 'main.cc', 'app'].map((name) =>
    join(cwd, name),
  );
  mkdirSync(join(header, '..'));
  writeFileSync(header, '\n\nextern "C" inline int step() { return 0; }');
  writeFileSync(main, '#include "my (own): é/step.h"\nint main() { return step(); }');
  execFileSync('c++', [flag, 'main.cc', '-o', program], { cwd });
  const symbols = execFileSync('nm', [program], { encoding: 'utf8' });
  const offsets = ['step', 'main'].map((name) =>
    parseInt(new RegExp(`^(\\w+) . ${name}$`, 'm').exec(symbols)![1], 16),
  );
  expect([...(await framesAt(program, offsets)).values()]).toMatchObject([
    [{ function: 'step', file: header, line: 3 }],
    [{ function: 'main', file: main, line: 2 }],
  ]);
});
