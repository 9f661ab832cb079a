import { open } from 'node:fs/promises';

const MAGIC = Buffer.from('\x7fELF\x02\x01', 'latin1');
const SECTION = { dynamic: 6, versionsNeeded: 0x6ffffffe };
const ENTRY = { needed: 1, rpath: 15, runpath: 29 };

/** What a program or a library asks of the system that runs it. */
export interface ElfNeeds {
  libraries: string[];
  /** It looks for libraries near its own folder. */
  searchesNearby: boolean;
  /** The newest version that it asks for: 28 for glibc 2.28. */
  glibcMinor: number;
}

/** Null for anything but a 64-bit little-endian ELF file. It reads a few kilobytes of it. */
export async function readElfNeeds(path: string): Promise<ElfNeeds | null> {
  const file = await open(path);
  const read = async (position: number | bigint, length: number | bigint): Promise<Buffer> =>
    (await file.read(Buffer.alloc(Number(length)), 0, Number(length), Number(position))).buffer;
  try {
    const header = await read(0, 64);
    if (!header.subarray(0, MAGIC.length).equals(MAGIC)) return null;
    const table = await read(header.readBigUInt64LE(40), 64 * header.readUInt16LE(60));
    const startOf = (section: number) => Number(table.readBigUInt64LE(64 * section + 24));
    const needs: ElfNeeds = { libraries: [], searchesNearby: false, glibcMinor: 0 };

    for (let row = 0; row < table.length; row += 64) {
      const type = table.readUInt32LE(row + 4);
      if (type !== SECTION.dynamic && type !== SECTION.versionsNeeded) continue;
      const bytes = await read(startOf(row / 64), table.readBigUInt64LE(row + 32));
      const strings = startOf(table.readUInt32LE(row + 40));
      const textAt = async (at: number) =>
        (await read(strings + bytes.readUInt32LE(at), 1024)).toString().split('\0')[0];
      // Both sections are made of 16-byte entries, which name their text at byte 8.
      for (let at = 0, versionsLeft = 0; at + 16 <= bytes.length; at += 16) {
        if (type === SECTION.dynamic) {
          const tag = bytes.readUInt32LE(at);
          if (tag === ENTRY.needed) needs.libraries.push(await textAt(at + 8));
          if (tag === ENTRY.rpath || tag === ENTRY.runpath)
            needs.searchesNearby ||= (await textAt(at + 8)).includes('$ORIGIN');
        } else if (versionsLeft-- === 0) {
          versionsLeft = bytes.readUInt16LE(at + 2);
        } else {
          const minor = /^GLIBC_2\.(\d+)/.exec(await textAt(at + 8))?.[1];
          needs.glibcMinor = Math.max(needs.glibcMinor, Number(minor ?? 0));
        }
      }
    }
    return needs;
  } finally {
    await file.close();
  }
}
