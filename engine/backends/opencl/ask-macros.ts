/** Asks the device's compiler for its macros, by a kernel that writes out their expansions. */
import { vectorLayout } from '#core/workload/program/layout.ts';
import type { ProgramSpec } from '#core/workload/program/model.ts';
import type { DeviceMacros } from '#core/workload/syntax/macros.ts';
import type { Session } from '../session.ts';

const NAME = 'clscope macros';
const ROOM = 2 ** 16;

function sourceFor(names: string[]): string {
  const answers = names.map(
    (name) => `#ifdef ${name}\n"${name}=" CLSCOPE_EXPANDED(${name}) "\\n"\n#endif`,
  );
  return `#define CLSCOPE_QUOTED(x) #x
#define CLSCOPE_EXPANDED(x) CLSCOPE_QUOTED((x))
__constant char clscope_answers[] = "\\n"
${answers.join('\n')}
;
__kernel void clscope_macros(__global char *out) {
  for (uint at = 0; at < sizeof(clscope_answers) && at < ${ROOM}; at++) out[at] = clscope_answers[at];
}`;
}

export async function askMacros(
  session: Session,
  { code, options }: ProgramSpec,
  names: string[],
): Promise<DeviceMacros> {
  if (code.kind !== 'source' || names.length === 0) return {};
  await session.build({
    name: NAME,
    code: { kind: 'source', files: [{ path: code.files[0].path, text: sourceFor(names) }] },
    options: options.match(/(?<=^|\s)-cl-\S+/g)?.join(' ') ?? '',
  });
  const element = vectorLayout('char');
  await session.allocate({
    kind: 'buffer',
    name: NAME,
    bytes: ROOM,
    element,
    contents: { kind: 'zeros' },
  });
  const prepared = session.prepare({
    ordering: 'in-order',
    hostMemory: 'pageable',
    queues: [{ device: 0, outOfOrder: false }],
    commands: [
      {
        queue: 0,
        waitsFor: [],
        operation: {
          type: 'kernel',
          name: NAME,
          program: NAME,
          kernel: 'clscope_macros',
          range: { global: [1], local: [1] },
          args: [{ kind: 'memory', memory: NAME }],
          reads: [],
          writes: [{ memory: NAME, offset: 0, bytes: ROOM }],
        },
      },
    ],
  });
  await prepared.run();
  prepared.release();
  const text = Buffer.concat([...session.read(NAME, 'device')]).toString();
  session.free(NAME);
  const macros: DeviceMacros = Object.fromEntries(names.map((name) => [name, null]));
  for (const [, name, expansion] of text.matchAll(/^(\w+)=\((.*)\)$/gm)) macros[name] = expansion;
  return macros;
}
