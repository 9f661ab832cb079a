// Plain constants in a file without imports, which the bundler writes into the loops that use them.
export const newline = 0x0a;
export const space = 0x20;
export const quote = 0x22;
export const comma = 0x2c;
export const minus = 0x2d;
export const dot = 0x2e;
export const zero = 0x30;
export const nine = 0x39;
export const colon = 0x3a;
export const openList = 0x5b;
export const backslash = 0x5c;
export const closeList = 0x5d;
export const n = 0x6e;
export const openObject = 0x7b;
export const closeObject = 0x7d;
