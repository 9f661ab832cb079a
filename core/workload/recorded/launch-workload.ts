import type { Launch } from '../../capture/recorder/launch.ts';
import type { WrittenBuffer } from '../file/schema.ts';
import { formProgram } from '../form/to-workload.ts';
import {
  checkedDocument,
  CODE_SUFFIXES,
  elementOf,
  isName,
  wholeFile,
  writtenArguments,
  writtenImage,
  type MemoryArgument,
  type RecordedWorkload,
} from './written.ts';

/** A workload that repeats the launch. Its files lie beside it, and their names begin with `stem`. */
export function launchWorkload(kernel: string, stem: string, launch: Launch): RecordedWorkload {
  const { program, range } = launch;
  const named = launch.args.map((each, index) => ({
    ...each,
    name: isName(each.name) ? each.name : `arg${index}`,
  }));
  const taken = new Set(named.map(({ name }) => name));
  const buffers: Record<string, WrittenBuffer> = {};
  const images: Record<string, unknown> = {};
  const passedAs = new Map<string, string>();

  const data = launch.memories.map((memory, index) => {
    const users = named
      .filter((each) => each.kind === 'memory')
      .filter((each) => each.memory === index);
    const coversAll = (user: MemoryArgument): boolean =>
      memory.image !== null || user.bytes === memory.bytes;
    let name = users.find(coversAll)?.name;
    if (name === undefined) {
      for (name = `parent${index}`; taken.has(name);) name += '_';
    }
    const contents = { file: `${stem}.${name}.raw` };
    for (const user of users) passedAs.set(user.name, coversAll(user) ? name : user.name);
    if (memory.image) {
      images[name] = { ...writtenImage(memory.image), contents };
    } else if (users.length > 0) {
      const edges = users.flatMap(({ offset, bytes }) => [offset, bytes]);
      const { name: type, bytes: each } = elementOf(program, users[0], memory.bytes, edges);
      buffers[name] = { type, ...(each === null && { bytes: memory.bytes }), contents };
      for (const { name: part, offset, bytes } of users.filter((user) => !coversAll(user))) {
        const [from, to] = [offset, offset + bytes].map((edge) => edge / (each ?? 1));
        buffers[part] = { part: `${name}[${from}:${to}]` };
      }
    }
    return wholeFile(contents.file, memory, memory.file);
  });

  const args = writtenArguments(
    program,
    launch.args,
    (_, index) => passedAs.get(named[index].name) ?? '',
  );
  const codeFile = `${stem}.captured.${CODE_SUFFIXES[program.codeKind]}`;
  const document = checkedDocument({
    title: kernel,
    program: formProgram(codeFile, program.options.trim()),
    buffers,
    images,
    steps: [{ kernel, ...range, args }],
  });
  return { document, code: [{ name: codeFile, program }], data };
}
