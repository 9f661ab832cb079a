/** A generated kernel through which the device's compiler tells how it lays a type out. */
import {
  BUILTINS,
  opaqueLayout,
  SCALAR_TYPES,
  vectorLayout,
} from '#core/workload/program/layout.ts';
import type { TypeLayout } from '#core/workload/program/model.ts';
import type { TypeSketch } from './struct-scan.ts';

export const LAYOUT_KERNEL = 'clscope_layout';
/** For each part of the type: its offset, its size, and which built-in type it is. */
const ANSWERS_PER_PART = 3;

const EXTENSIONS: Record<string, string | undefined> = {
  half: 'cl_khr_fp16',
  double: 'cl_khr_fp64',
};

/** Every part as C designates it, such as `value[0].corners[0].x`, each before its own parts. */
function partsOf({ dimensions, fields }: TypeSketch, path = 'value[0]'): string[] {
  if (dimensions > 0)
    return [path, ...partsOf({ dimensions: dimensions - 1, fields }, `${path}[0]`)];
  return [path, ...fields.flatMap(({ name, sketch }) => partsOf(sketch, `${path}.${name}`))];
}

function typeTestMacro(scalar: string): string {
  const tests = BUILTINS.map(({ name }, index) => `CLSCOPE_IS(x, ${name}) * ${index + 1}`).filter(
    (_, index) => BUILTINS[index].scalar === scalar,
  );
  const define = `#define CLSCOPE_KIND_${scalar}(x)`;
  const extension = EXTENSIONS[scalar];
  if (!extension) return `${define} (${tests.join(' + ')})`;
  // Without its extension, a lone half can still be stored.
  const otherwise = scalar === 'half' ? tests[0] : '0';
  return `#ifdef ${extension}
#pragma OPENCL EXTENSION ${extension} : enable
${define} (${tests.join(' + ')})
#else
${define} (${otherwise})
#endif`;
}

export function layoutKernel(
  typeName: string,
  sketch: TypeSketch,
): { text: string; answers: number } {
  const parts = partsOf(sketch);
  const kinds = SCALAR_TYPES.map((scalar) => `CLSCOPE_KIND_${scalar}(x)`).join(' + ');
  const statements = parts.map((part) => {
    const member = `((__global clscope_holder*)0)->${part}`;
    return `  *clscope_out++ = __builtin_offsetof(clscope_holder, ${part});
  *clscope_out++ = sizeof(${member});
  *clscope_out++ = CLSCOPE_KIND(${member});`;
  });
  const text = `#define CLSCOPE_IS(x, type) __builtin_types_compatible_p(__typeof__(x), type)
${SCALAR_TYPES.map(typeTestMacro).join('\n')}
#define CLSCOPE_KIND(x) (${kinds})
typedef struct { ${typeName} value[1]; } clscope_holder;
__kernel void ${LAYOUT_KERNEL}(__global uint* clscope_out) {
${statements.join('\n')}
}
`;
  return { text, answers: parts.length * ANSWERS_PER_PART };
}

export function layoutFromAnswers(
  typeName: string,
  sketch: TypeSketch,
  answers: Uint32Array,
): TypeLayout {
  let next = 0;
  function readPart(
    name: string,
    { dimensions, fields }: TypeSketch,
  ): { offset: number; layout: TypeLayout } {
    const [offset, bytes, kind] = answers.subarray(next, (next += ANSWERS_PER_PART));
    if (dimensions > 0) {
      const element = readPart(name, { dimensions: dimensions - 1, fields }).layout;
      const length = bytes / element.bytes;
      return { offset, layout: { kind: 'array', name, bytes, element, length } };
    }
    const members = fields.map((field) => {
      const member = readPart(field.name, field.sketch);
      return { name: field.name, offset: member.offset - offset, layout: member.layout };
    });
    members.sort((a, b) => a.offset - b.offset);
    if (kind > 0) return { offset, layout: BUILTINS[kind - 1] };
    if (members.length > 0)
      return { offset, layout: { kind: 'struct', name, bytes, fields: members } };
    // A bool or a signed char.
    if (bytes === 1) return { offset, layout: vectorLayout('char') };
    return { offset, layout: opaqueLayout(name, bytes) };
  }
  return readPart(typeName, sketch).layout;
}
