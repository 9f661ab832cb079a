/** Turns the output of `clang -ast-dump=json` into a syntax tree. */
import type { SyntaxNode, SyntaxTree } from './tree.ts';
import { nameAt, otherType, TypeTable, type CType, type Field } from './types.ts';

interface Location {
  offset?: number;
  tokLen?: number;
  col?: number;
  includedFrom?: unknown;
  isMacroArgExpansion?: boolean;
  spellingLoc?: Location;
  expansionLoc?: Location;
}

export interface ClangNode {
  id?: string;
  kind?: string;
  loc?: Location;
  range?: { begin: Location; end: Location };
  inner?: ClangNode[];
  array_filler?: ClangNode[];
  type?: { qualType: string };
  argType?: { qualType: string };
  name?: string;
  mangledName?: string;
  opcode?: string;
  castKind?: string;
  value?: string | number | boolean;
  isPostfix?: boolean;
  isImplicit?: boolean;
  tagUsed?: string;
  completeDefinition?: boolean;
  referencedDecl?: ClangNode;
  ownedTagDecl?: ClangNode;
}

const NO_TYPE = otherType('void');
const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;

/** Only macros of OpenCL's own header are left in the text. */
function written(location: Location = {}): Location {
  const { expansionLoc, spellingLoc } = location;
  const isArgument = expansionLoc?.isMacroArgExpansion && !spellingLoc?.includedFrom;
  return (isArgument ? spellingLoc : expansionLoc) ?? location;
}

const hasAttribute = (node: SyntaxNode, kind: string): boolean =>
  node.attributes.some((attribute) => attribute.kind === kind);

function askedAlignment({ attributes }: SyntaxNode): number {
  const asked = attributes.filter(({ kind }) => kind === 'AlignedAttr');
  return Math.max(1, ...asked.map(({ children }) => children.at(0)?.value ?? 16));
}

function layOut(record: SyntaxNode, name: string | null, isUnion: boolean): CType {
  const fields: Field[] = [];
  let [bytes, alignment] = [0, askedAlignment(record)];
  for (const field of record.children.filter(({ kind }) => kind === 'FieldDecl')) {
    const isPacked = hasAttribute(record, 'PackedAttr') || hasAttribute(field, 'PackedAttr');
    const step = Math.max(isPacked ? 1 : field.type.alignment, askedAlignment(field));
    const offset = isUnion ? 0 : roundUp(bytes, step);
    fields.push({ name: field.name ?? '', offset, type: field.type });
    bytes = Math.max(bytes, offset + field.type.bytes);
    alignment = Math.max(alignment, step);
  }
  return { kind: 'struct', name, fields, bytes: roundUp(bytes, alignment), alignment };
}

class Converter {
  private readonly types = new TypeTable();
  private readonly records = new Map<string | undefined, CType>();
  /** Functions by their mangled names, which join a prototype to its definition. */
  private readonly symbols = new Map<string | undefined, string>();
  private readonly enumerators = new Map<string | undefined, number>();

  /** `start` is the offset at which `text` begins, after one line of declarations. */
  constructor(
    private readonly text: string,
    private readonly start: number,
  ) {}

  convert(raw: ClangNode): SyntaxNode {
    const { kind = 'Absent', referencedDecl: used, range } = raw;
    if (raw.mangledName && kind === 'FunctionDecl') this.symbols.set(raw.id, raw.mangledName);
    const parts = kind === 'TypedefDecl' ? raw.inner?.slice(1) : raw.inner;
    const inner = (parts ?? raw.array_filler ?? []).map((child) => this.convert(child));
    const last = written(range?.end);
    const declaration = used ?? (kind.endsWith('Decl') ? raw : undefined);
    const node: SyntaxNode = {
      kind,
      begin: (written(range?.begin).offset ?? 0) - this.start,
      end: (last.offset ?? 0) + (last.tokLen ?? 0) - this.start,
      type: raw.type ? this.types.read(raw.type.qualType) : NO_TYPE,
      children: inner.filter((child) => !/(Attr|Comment)$/.test(child.kind)),
      attributes: inner.filter((child) => child.kind.endsWith('Attr')),
      name: used?.name ?? raw.name,
      nameAt: raw.loc && (written(raw.loc).offset ?? 0) - this.start,
      symbol: declaration && (this.symbols.get(declaration.id) ?? declaration.id),
      operator: raw.isPostfix ? `post${raw.opcode}` : (raw.opcode ?? raw.castKind),
      value: raw.value === undefined ? this.enumerators.get(used?.id) : Number(raw.value),
    };
    this.complete(node, raw);
    return node;
  }

  private complete(node: SyntaxNode, raw: ClangNode): void {
    if (node.kind === 'ExtVectorElementExpr') {
      node.name = /\w+$/.exec(this.text.slice(Math.max(0, node.end - 20), node.end))?.[0];
    } else if (node.kind === 'UnaryExprOrTypeTraitExpr') {
      const type = raw.argType ? this.types.read(raw.argType.qualType) : node.children[0].type;
      if (node.name === 'sizeof') node.value = type.bytes;
      // Its operand is never evaluated.
      node.children = [];
    } else if (node.kind === 'EnumDecl') {
      let next = 0;
      for (const { symbol, children } of node.children) {
        let given = children.at(0);
        while (given && given.value === undefined) given = given.children.at(0);
        next = given?.value ?? next;
        this.enumerators.set(symbol, next++);
      }
    } else if (node.kind === 'RecordDecl' && raw.completeDefinition) {
      const name = node.name ? `${raw.tagUsed} ${node.name}` : null;
      const type = layOut(node, name, raw.tagUsed === 'union');
      const line = this.text.slice(0, Math.max(0, node.nameAt ?? 0)).split('\n').length + 1;
      this.records.set(raw.id, type);
      this.types.declare(name ?? nameAt(line, raw.loc?.col ?? 0), type);
    } else if (node.kind === 'TypedefDecl' && node.name) {
      const owned = raw.inner?.[0].ownedTagDecl;
      let type = owned ? (this.records.get(owned.id) ?? node.type) : node.type;
      if (owned?.kind === 'EnumDecl') type = this.types.read('int');
      if (type.kind === 'struct') type = { ...type, name: type.name ?? node.name };
      const alignment = Math.max(type.alignment, askedAlignment(node));
      this.types.declare(node.name, { ...type, alignment });
    }
  }
}

/** `start`: the length of the one line that clang was given before `text`. */
export function declarationsFrom(
  unit: ClangNode,
  text: string,
  start: number,
): SyntaxTree['declarations'] {
  const converter = new Converter(text, start);
  return (unit.inner ?? []).flatMap((raw) => {
    const node = converter.convert(raw);
    const isOwn = !raw.isImplicit && !written(raw.loc).includedFrom && (node.nameAt ?? -1) >= 0;
    return isOwn ? [node] : [];
  });
}
