import { ClscopeError, inputError, unsupported } from '#core/base/errors.ts';
import { layoutFromAnswers, layoutKernel, LAYOUT_KERNEL } from './layout-kernel.ts';
import { vectorLayout } from '#core/workload/program/layout.ts';
import type { SourceFile, TypeLayout } from '#core/workload/program/model.ts';
import { sketchType, type TypeSketch } from './struct-scan.ts';
import { asWritten } from '#core/workload/program/names.ts';
import type { Program } from '../programs.ts';
import type { Session } from '../../session.ts';

/** A name that no workload can give to a program or a buffer of its own. */
const PRIVATE_NAME = '\0layout';
const NO_PARTS: TypeSketch = { dimensions: 0, fields: [] };

async function runLayoutKernel(session: Session, answers: number): Promise<Uint32Array> {
  const element = vectorLayout('uint');
  const bytes = answers * element.bytes;
  await session.allocate({
    kind: 'buffer',
    name: PRIVATE_NAME,
    bytes,
    element,
    contents: { kind: 'zeros' },
  });
  const plan = session.prepare({
    ordering: 'in-order',
    hostMemory: 'pageable',
    queues: [{ device: 0, outOfOrder: false }],
    commands: [
      {
        queue: 0,
        waitsFor: [],
        operation: {
          type: 'kernel',
          name: LAYOUT_KERNEL,
          program: PRIVATE_NAME,
          kernel: LAYOUT_KERNEL,
          range: { global: [1] },
          args: [{ kind: 'memory', memory: PRIVATE_NAME }],
          reads: [],
          writes: [],
        },
      },
    ],
  });
  try {
    await plan.run();
    const [piece] = session.read(PRIVATE_NAME, 'device');
    return new Uint32Array(piece.buffer);
  } finally {
    plan.release();
    session.free(PRIVATE_NAME);
  }
}

function withoutField(sketch: TypeSketch, unwanted: string): TypeSketch {
  const fields = sketch.fields
    .filter(({ name }) => name !== unwanted)
    .map(({ name, sketch: inner }) => ({ name, sketch: withoutField(inner, unwanted) }));
  return { ...sketch, fields };
}

/** Less of a sketch that the compiler refused: without the fields that it named, else without any. */
function reduced(sketch: TypeSketch, log: string): TypeSketch | null {
  const missing = [...log.matchAll(/no member named '(\w+)'/g)].map(([, name]) => asWritten(name));
  const smaller = [missing.reduce(withoutField, sketch), NO_PARTS];
  return smaller.find((candidate) => JSON.stringify(candidate) !== JSON.stringify(sketch)) ?? null;
}

/** Builds a kernel after the program's own source, which writes out the type's sizes and offsets. */
export async function askLayout(
  session: Session,
  { spec, text }: Program,
  typeName: string,
  fieldNames: string[],
): Promise<TypeLayout> {
  if (spec.code.kind !== 'source') {
    throw unsupported(
      `Without the program’s source, the layout of "${typeName}" cannot be known.`,
      'Give the argument as a built-in type of the same size.',
    );
  }
  const { files } = spec.code;
  const scanned = sketchType(text, typeName);
  const named = fieldNames
    .filter(
      (name) => /^[A-Za-z_]\w*$/.test(name) && !scanned.fields.some((field) => field.name === name),
    )
    .map((name) => ({ name, sketch: NO_PARTS }));

  async function attempt(sketch: TypeSketch): Promise<TypeLayout> {
    const kernel = layoutKernel(typeName, sketch);
    const generated: SourceFile = { path: `${files[0].path}.layout`, text: kernel.text };
    try {
      await session.build({
        ...spec,
        name: PRIVATE_NAME,
        code: { kind: 'source', files: [...files, generated] },
      });
    } catch (error) {
      if (!(error instanceof ClscopeError) || error.failure.kind !== 'build') throw error;
      const smaller = reduced(sketch, error.failure.detail ?? '');
      if (smaller) return attempt(smaller);
      throw inputError(
        `The compiler cannot give the layout of "${typeName}".`,
        error.failure.diagnostics?.at(0)?.message,
      );
    }
    return layoutFromAnswers(typeName, sketch, await runLayoutKernel(session, kernel.answers));
  }
  return attempt({ ...scanned, fields: [...scanned.fields, ...named] });
}
