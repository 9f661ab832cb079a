/** `clscope --device 1 --json run FILE` is taken as `clscope run --device 1 --json FILE`. */
export function withCommandFirst(words: string[], commandNames: string[]): string[] {
  let position = 0;
  while (/^--(json|device|device=.*)$/.test(words.at(position) ?? ''))
    position += words[position] === '--device' ? 2 : 1;
  if (!commandNames.includes(words[position])) return words;
  return [words[position], ...words.toSpliced(position, 1)];
}
