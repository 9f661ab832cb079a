import { expect, test } from 'vitest';
import { shortName } from './binutils.ts';

test.each([
  ['step.constprop.0', 'step'],
  ['avfilter_graph_config@@LIBAVFILTER_8', 'avfilter_graph_config'],
  ['ns::Grid<float>::run(void (*)(int), int) const [clone .isra.0]', 'ns::Grid<float>::run'],
  ['(anonymous namespace)::step(int)', '(anonymous namespace)::step'],
  ['main::{lambda(int)#1}::operator()(int) const', 'main::{lambda(int)#1}::operator()'],
  ['operator()', 'operator()'],
])('%s is shown as %s', (symbol, name) => expect(shortName(symbol)).toBe(name));
