/**
 * In DWARF 5, code lies in its unit's file 1 until the line table names another. addr2line 2.40 to
 * 2.42 give file 0 there: the main file for a header's function, and under nvcc a temporary file.
 */
import { isAbsolute, join } from 'node:path';

const FILE_ONE = /^ {2}1\t(\d+)[\t ].*?\): (.*)/;
const FOLDER = /^ {2}(\d+)\t\(.*?\): (.*)/;
const NEW_ADDRESS = /(?:Address|PC) (?:by (?:constant )?\d+ )?to (0x[\da-f]+|0)\b/;
const NEW_ROW = /\] +(?:Special opcode|Copy|Extended opcode 1:)/;

const within = (folder: string, path: string): string => join(isAbsolute(path) ? '' : folder, path);

/** The true file of each offset in such code, from the lines of `readelf --debug-dump=rawline`. */
export async function firstFilesAt(
  dump: AsyncIterable<string>,
  offsets: number[],
): Promise<Map<number, string>> {
  const found = new Map<number, string>();
  const folders: string[] = [];
  let file: string | undefined;
  let [address, isFirstFile] = [0, true];
  let start: number | undefined;
  for await (const line of dump) {
    const [folder, fileOne] = [FOLDER.exec(line), FILE_ONE.exec(line)];
    if (line.startsWith('  Offset:')) file = undefined;
    else if (folder)
      folders[Number(folder[1])] = within(folder[1] === '0' ? '' : folders[0], folder[2]);
    else if (fileOne) file = within(folders[Number(fileOne[1])], fileOne[2]);
    if (!file) continue;
    address = Number(NEW_ADDRESS.exec(line)?.[1] ?? address);
    if (line.includes('Set File Name')) isFirstFile = false;
    if (!NEW_ROW.test(line)) continue;
    const isEnd = line.includes('End of Sequence');
    if (isFirstFile && !isEnd) {
      start ??= address;
      continue;
    }
    // What the linker has dropped starts at 0.
    if (start) for (const at of offsets) if (at >= start && at < address) found.set(at, file);
    [start, isFirstFile] = [undefined, isEnd];
  }
  return found;
}
