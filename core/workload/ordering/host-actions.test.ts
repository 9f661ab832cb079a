import { expect, test } from 'vitest';
import { siteChangesOf } from '../../studies/compare/recorded.ts';
import { candidatePlans } from '../../studies/compare/candidates.ts';
import { parseWorkload } from '../file/parse.ts';
import { resolveWorkload } from '../file/resolve.ts';
import { planFor } from './index.ts';

const device = { type: 'cpu', computeUnits: 4, maxWorkGroupSize: 256, maxWorkItemSizes: [1, 1, 1] };

function resolved(document, parameters = {}) {
  const file = parseWorkload(JSON.stringify(document), '/w/a.workload.json');
  return {
    ...resolveWorkload(file, { device, programs: null, parameters } as never),
    programs: [],
  };
}

/** Three chunks, each uploaded and downloaded with blocking calls, and then used by the host. */
function chunks(parameters = {}, wait = {}) {
  const buffer = { type: 'int', count: 4 };
  const onHost = { type: 'int', count: 12, host: 'pageable' };
  const steps = ['a', 'b', 'c'].flatMap((name, at) => [
    { write: name, from: `up[${at * 4}:${at * 4 + 4}]`, site: 'write at p.c:1' },
    { wait: name, site: 'write at p.c:1' },
    { read: name, into: `down[${at * 4}:${at * 4 + 4}]`, site: 'read at p.c:2' },
    { wait: name, needed: at < 2 ? 'independent ? 0 : 1' : 1, site: 'read at p.c:2', ...wait },
    { hostMs: 2 },
  ]);
  const buffers = { a: buffer, b: buffer, c: buffer, up: onHost, down: onHost };
  const recorded = { device: 'd', elapsedMs: 7 };
  return resolved({ parameters: { independent: 0 }, buffers, recorded, steps }, parameters);
}

/** The commands by name, with what the host does between them. */
function story(workload, ordering: string): string {
  const { commands, hostActions = [] } = planFor(workload, ordering);
  const label = (at) => commands[at].operation.type[0] + commands[at].operation.name;
  const after = (at) =>
    hostActions
      .filter((action) => action.after === at + 1)
      .map(({ waitsFor, busyNs }) => (busyNs ? 'work' : `(${waitsFor.map(label).join()})`));
  return commands
    .flatMap(({ operation }, at) => [
      ...(operation.type === 'barrier' ? [] : [label(at)]),
      ...after(at),
    ])
    .join(' ');
}

const OTHERS = ['in-order', 'out-of-order+breadth', 'barriers', 'queues:3+breadth', 'by-stage'];

test.each(['as-written', 'as-written+breadth'])('%s keeps every wait', (ordering) => {
  expect(story(chunks({ independent: '1' }), ordering)).toBe(
    'wa (wa) ra (ra) work wb (wb) rb (rb) work wc (wc) rc (rc) work',
  );
});

test.each(OTHERS)('%s keeps an awaited download before the later commands', (ordering) => {
  expect(story(chunks(), ordering)).toBe('wa ra (ra) work wb rb (rb) work wc rc (rc) work');
});

test.each(OTHERS)('%s keeps the host’s work where iterations are independent', (ordering) => {
  expect(story(chunks({ independent: '1' }), ordering)).toBe(
    'wa ra work wb rb work wc rc (rc) work',
  );
});

test('a wait that always holds is for all steps so far', () => {
  expect(story(chunks({ independent: '1' }, { always: true }), 'queues:3')).toContain(
    'wa ra (wa,ra) work wb rb (wb,rb)',
  );
});

test('queues are flushed before the host is busy, so that the device works meanwhile', () => {
  const { commands } = planFor(chunks({ independent: '1' }), 'queues:3');
  expect(commands.map(({ then }) => then ?? '').join()).toBe(',flush,,flush,,flush');
});

test('a recorded range is held against the program as it is', () => {
  expect(
    candidatePlans(chunks())
      .map(({ ordering }) => ordering)
      .slice(0, 3),
  ).toEqual(['as-written', 'as-written+pinned', 'by-stage']);
});

test('the advice never drops a wait that the plan keeps', () => {
  const advice = (workload) => siteChangesOf(workload, planFor(workload, 'queues:3+pinned'));
  expect(advice(chunks({ independent: '1' }))).toEqual([
    { site: 'write at p.c:1', change: expect.stringMatching(/Do not block.*pinned.*3 in-order/) },
    { site: 'read at p.c:2', change: expect.stringMatching(/Do not block.*pinned.*3 in-order/) },
  ]);
  expect(advice(chunks())[1].change).not.toContain('block');
});

test.each([
  [{ write: 'up' }, 'lies on the host alone'],
  [{ write: 'a', from: 'a' }, 'lies on the device'],
  [{ read: 'a', into: 'up[0:2]' }, 'The source has 16 B, and the target 8 B'],
  [{ wait: 'a' }, 'No earlier step is named'],
  [{ hostMs: -1 }, 'between 0 and an hour'],
])('%j is refused', (step, message) => {
  const buffers = { a: { type: 'int', count: 4 }, up: { type: 'int', count: 4, host: 'pinned' } };
  expect(() => resolved({ buffers, steps: [step] })).toThrow(message);
});
