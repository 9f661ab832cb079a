/**
 * No compiler lists a struct's fields, so their names are guessed from the text. Nothing rests on
 * a guess until the compiler has accepted it and has given its offset, size and type.
 */

/** The shape of a type: array dimensions first, then the fields of what the arrays hold. */
export interface TypeSketch {
  dimensions: number;
  fields: { name: string; sketch: TypeSketch }[];
}

const NAME = /[A-Za-z_]\w*/g;
const DEEPEST_NESTING = 8;

export function withoutComments(source: string): string {
  return source.replace(/"(?:\\.|[^"\\\n])*"|\/\/.*|\/\*[^]*?\*\//g, (token) =>
    token.startsWith('"') ? token : ' ',
  );
}

interface Declaration {
  /** The type's name, or for a struct defined in place, its tag or nothing. */
  type: string;
  body?: Declaration[];
  isTypedef: boolean;
  names: { name: string; dimensions: number }[];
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
      return name ? [{ name, dimensions: declarator.split('[').length - 1 }] : [];
    }),
  };
}

function parseBlock(tokens: Iterator<string>, depth: number): Declaration[] {
  const declarations: Declaration[] = [];
  let [head, tail] = ['', ''];
  let body: Declaration[] | undefined;
  for (let next = tokens.next(); !next.done && next.value !== '}'; next = tokens.next()) {
    if (next.value === ';') {
      declarations.push(parseDeclaration(head, body, tail));
      [head, tail, body] = ['', '', undefined];
    } else if (next.value !== '{') {
      if (body) tail += next.value;
      else head += next.value;
    } else if (depth < 4 * DEEPEST_NESTING) {
      const block = parseBlock(tokens, depth + 1);
      if (/\b(struct|union)\b[\w\s]*$/.test(head)) body = block;
      else if (/\benum\b[\w\s]*$/.test(head)) body = [];
      // A function's body ends it without a semicolon.
      else head = '';
    }
  }
  return declarations;
}

/** `typeName` is a typedef's name or `struct Tag`. */
export function sketchType(source: string, typeName: string): TypeSketch {
  const text = withoutComments(source)
    .replace(/^[ \t]*#(.*\\\n)*.*/gm, '')
    .replace(/__attribute__\s*\(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\)/g, ' ');
  const declarations = parseBlock(text.split(/([{};])/).values(), 0);

  function fieldsOf({ body, type }: Declaration, depth: number): TypeSketch {
    if (!body) return sketchNamed(type, depth + 1);
    const fields = body.flatMap((member) => {
      const inner = fieldsOf(member, depth + 1);
      // The members of an anonymous struct or union are the parent's own.
      if (member.body && member.names.length === 0) return inner.fields;
      return member.names.map(({ name, dimensions }) => ({
        name,
        sketch: { ...inner, dimensions: inner.dimensions + dimensions },
      }));
    });
    return { dimensions: 0, fields: [...new Map(fields.map((one) => [one.name, one])).values()] };
  }

  function sketchNamed(name: string, depth: number): TypeSketch {
    if (name === '' || depth > DEEPEST_NESTING) return { dimensions: 0, fields: [] };
    const tagged = declarations.find(({ body, type }) => body && type === name);
    if (tagged) return fieldsOf(tagged, depth);
    for (const declaration of declarations) {
      const alias = declaration.isTypedef && declaration.names.find((one) => one.name === name);
      if (!alias) continue;
      const inner = fieldsOf(declaration, depth);
      return { ...inner, dimensions: inner.dimensions + alias.dimensions };
    }
    return { dimensions: 0, fields: [] };
  }

  return sketchNamed(typeName.replace(/^(struct|union)\s+/, ''), 0);
}
