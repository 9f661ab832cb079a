/**
 * No compiler lists a struct's fields, so their names are guessed from the text. Nothing rests on
 * a guess until the compiler has accepted it and has given its offset, size and type.
 */

import { group } from 'd3';

/** The shape of a type: array dimensions first, then the fields of what the arrays hold. */
export interface TypeSketch {
  dimensions: number;
  fields: { name: string; sketch: TypeSketch }[];
}

const NAME = /[A-Za-z_]\w*/g;
const DEEPEST_NESTING = 8;

/** Literals go too, since they can hold braces. */
export function withoutComments(source: string): string {
  return source.replace(/"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'|\/\/.*|\/\*[^]*?\*\//g, ' ');
}

interface Declaration {
  /** The type's name, or for a struct defined in place, its tag or nothing. */
  type: string;
  body?: Declaration[];
  isTypedef: boolean;
  names: { name: string; dimensions: number; isPointer: boolean }[];
}

function parseDeclaration(
  head: string,
  body: Declaration[] | undefined,
  tail: string,
): Declaration {
  const declarators = (body ? tail : head).split(',');
  const namesIn = (text: string): string[] => text.replace(/\[.*?\]/gs, '').match(NAME) ?? [];
  const typeWords = body ? namesIn(head) : namesIn(declarators[0]).slice(0, -1);
  return {
    type: typeWords.findLast((word) => !/^(typedef|const|volatile|struct|union)$/.test(word)) ?? '',
    body,
    isTypedef: typeWords.includes('typedef'),
    names: declarators.flatMap((declarator) => {
      const name = namesIn(declarator).at(-1);
      const [before, ...sizes] = declarator.split('[');
      return name ? [{ name, dimensions: sizes.length, isPointer: before.includes('*') }] : [];
    }),
  };
}

/**
 * Every declaration, at whatever depth. Braces other than a struct's are passed over, so that
 * `extern "C" {`, or a brace that both arms of an `#if` open, hides nothing.
 */
function parseDeclarations(text: string): Declaration[] {
  const all: Declaration[] = [];
  const openTypes: { head: string; members: Declaration[] }[] = [];
  let [head, tail] = ['', ''];
  let body: Declaration[] | undefined;
  for (const token of text.split(/([{};])/)) {
    if (token === ';') {
      const declaration = parseDeclaration(head, body, tail);
      all.push(declaration);
      openTypes.at(-1)?.members.push(declaration);
      [head, tail, body] = ['', '', undefined];
    } else if (token === '{') {
      if (!body && /\b(struct|union|enum)\b[\w\s]*$/.test(head))
        openTypes.push({ head, members: [] });
      [head, tail, body] = ['', '', undefined];
    } else if (token === '}') {
      const closed = openTypes.pop();
      [head, tail, body] = [closed?.head ?? '', '', closed?.members];
    } else if (body) tail += token;
    else head += token;
  }
  return all;
}

/** The arms of an `#if` may each define a type or a field. The compiler drops what its arm lacks. */
function merged(sketches: TypeSketch[]): TypeSketch {
  const fields = group(
    sketches.flatMap((sketch) => sketch.fields),
    ({ name }) => name,
  );
  return {
    dimensions: sketches.at(0)?.dimensions ?? 0,
    fields: Array.from(fields, ([name, versions]) => ({
      name,
      sketch: merged(versions.map(({ sketch }) => sketch)),
    })),
  };
}

/** `typeName` is a typedef's name or `struct Tag`. */
export function sketchType(source: string, typeName: string): TypeSketch {
  const text = withoutComments(source)
    .replace(/^[ \t]*#(.*\\\n)*.*/gm, '')
    .replace(/__attribute__\s*\(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\)/g, ' ');
  const declarations = parseDeclarations(text);

  function fieldsOf({ body, type }: Declaration, depth: number): TypeSketch {
    if (!body) return sketchNamed(type, depth + 1);
    if (depth > 4 * DEEPEST_NESTING) return merged([]);
    const fields = body.flatMap((member) => {
      const inner = fieldsOf(member, depth + 1);
      // The members of an anonymous struct or union are the parent's own.
      if (member.body && member.names.length === 0) return inner.fields;
      return member.names.map(({ name, dimensions, isPointer }) => ({
        name,
        sketch: isPointer
          ? { dimensions, fields: [] }
          : { ...inner, dimensions: inner.dimensions + dimensions },
      }));
    });
    return merged([{ dimensions: 0, fields }]);
  }

  function sketchNamed(name: string, depth: number): TypeSketch {
    if (name === '' || depth > DEEPEST_NESTING) return { dimensions: 0, fields: [] };
    const tagged = declarations.filter(({ body, type }) => body && type === name);
    if (tagged.length > 0) return merged(tagged.map((one) => fieldsOf(one, depth)));
    return merged(
      declarations.flatMap((declaration) => {
        const alias = declaration.isTypedef && declaration.names.find((one) => one.name === name);
        if (!alias) return [];
        const inner = fieldsOf(declaration, depth);
        return { ...inner, dimensions: inner.dimensions + alias.dimensions };
      }),
    );
  }

  return sketchNamed(typeName.replace(/^(struct|union)\s+/, ''), 0);
}
