const INNERMOST_PARENTHESES = /\([^()]*\)( const)?/g;
const SCOPE = /\w+::(?=\w)/g;
const LAMBDA = /::(\{lambda#\d+\}|operator)/g;
const SUFFIX_OF_NUMBER = /\b(\d+)[ul]+\b/g;

/** `void at::native::fill<4ul, (anonymous namespace)::Op>(int, float*)` becomes `fill<4, Op>`. */
export function readableKernelName(demangled: string): string {
  if (!demangled.endsWith(')')) return demangled;
  let name = demangled.replace(/^void /, '').replaceAll('(anonymous namespace)::', '');
  for (let before = ''; before !== name;)
    [before, name] = [name, name.replace(INNERMOST_PARENTHESES, '')];
  return name
    .replace(LAMBDA, '')
    .replace(SCOPE, '')
    .replace(SUFFIX_OF_NUMBER, '$1')
    .replaceAll(' >', '>');
}

/** Kernels that differ only in what a readable name leaves out must not share their statistics. */
export class KernelNames {
  private readonly namesakes = new Map<string, string[]>();

  nameOf(demangled: string): string {
    const name = readableKernelName(demangled);
    const namesakes = this.namesakes.get(name) ?? [];
    this.namesakes.set(name, namesakes);
    const count = namesakes.indexOf(demangled) + 1 || namesakes.push(demangled);
    return count > 1 ? `${name} (${count})` : name;
  }
}
