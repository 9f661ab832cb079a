/**
 * A copy of a kernel that notes when each block starts and ends. It is made from the PTX, where
 * templates and macros are gone, and no host code calls the kernel.
 */
import { HEADER, RECORD } from '../shared/group-records.ts';
import type { Entry } from './compiler/ptx.ts';

export const SPIN = 'clscope_spin';

const at = (word: number): string => `[clscope_record+${8 * (HEADER.words + word)}]`;

/** Leaves `clscope_skips` true where there is no room for this block's record. */
const FIND_RECORD = `
  .reg .pred clscope_skips;
  .reg .b32 clscope_a, clscope_b, clscope_c;
  .reg .b64 clscope_record, clscope_time, clscope_fine;
  mov.u32 clscope_a, %ctaid.z; mov.u32 clscope_b, %nctaid.y; mov.u32 clscope_c, %ctaid.y;
  mad.lo.u32 clscope_a, clscope_a, clscope_b, clscope_c;
  mov.u32 clscope_b, %nctaid.x; mov.u32 clscope_c, %ctaid.x;
  mad.lo.u32 clscope_a, clscope_a, clscope_b, clscope_c;
  ld.param.u32 clscope_b, [clscope_room];
  setp.ge.u32 clscope_skips, clscope_a, clscope_b;
  ld.param.u64 clscope_record, [clscope_out];
  cvta.to.global.u64 clscope_record, clscope_record;
  mad.wide.u32 clscope_record, clscope_a, ${8 * RECORD.words}, clscope_record;`;

const READ_CLOCKS = 'mov.u64 clscope_time, %globaltimer; mov.u64 clscope_fine, %clock64;';

const ENTER = `{${FIND_RECORD}
  mov.u32 clscope_a, %tid.x; mov.u32 clscope_b, %tid.y; mov.u32 clscope_c, %tid.z;
  or.b32 clscope_a, clscope_a, clscope_b; or.b32 clscope_a, clscope_a, clscope_c;
  setp.ne.or.u32 clscope_skips, clscope_a, 0, clscope_skips;
  @clscope_skips bra clscope_entered;
  ${READ_CLOCKS}
  st.global.u64 ${at(RECORD.start)}, clscope_time;
  st.global.u64 ${at(RECORD.fineStart)}, clscope_fine;
  mov.u32 clscope_a, %smid; add.u32 clscope_a, clscope_a, 1;
  st.global.u32 ${at(RECORD.unit)}, clscope_a;
clscope_entered:
}\n`;

/** Threads may return early, so no barrier can gather them. The first of each warp that leaves raises the end. */
const LEAVE = `
clscope_leave:
{${FIND_RECORD}
  activemask.b32 clscope_a; mov.u32 clscope_b, %lanemask_lt;
  and.b32 clscope_a, clscope_a, clscope_b;
  setp.ne.or.u32 clscope_skips, clscope_a, 0, clscope_skips;
  @clscope_skips ret;
  ${READ_CLOCKS}
  red.global.max.u64 ${at(RECORD.end)}, clscope_time;
  red.global.max.u64 ${at(RECORD.fineEnd)}, clscope_fine;
  ret;
}\n`;

const EXTRA_PARAMETERS = '.param .u64 clscope_out, .param .u32 clscope_room';

/** Spins until that many nanoseconds have passed, and stores how many did. */
const SPIN_KERNEL = `
.visible .entry ${SPIN}(${EXTRA_PARAMETERS}) {
  .reg .pred more;
  .reg .b32 asked;
  .reg .b64 out, wanted, first, passed;
  ld.param.u64 out, [clscope_out]; cvta.to.global.u64 out, out;
  ld.param.u32 asked, [clscope_room]; cvt.u64.u32 wanted, asked;
  mov.u64 first, %globaltimer;
again:
  mov.u64 passed, %globaltimer; sub.u64 passed, passed, first;
  setp.lt.u64 more, passed, wanted;
  @more bra again;
  st.global.u64 [out], passed;
  ret;
}\n`;

/** The kernel takes two more parameters: the records, and how many blocks they have room for. */
export function timedPtx(
  ptx: string,
  { symbol, head, body, headAt, bodyAt, parameters }: Entry,
): string {
  const lengthened = (text: string): string =>
    text.replace(')', `${parameters.length > 0 ? ', ' : ''}${EXTRA_PARAMETERS})`);
  // A kernel whose address is taken is declared before it is defined.
  const before = ptx
    .slice(0, headAt)
    .replace(/\.entry\s+([\w$]+)\s*\([^)]*\)/g, (declaration, name) =>
      name === symbol ? lengthened(declaration) : declaration,
    );
  const diverted = body.replace(/(?<=^|[\s;])(ret|exit)(\.uni)?;/g, 'bra clscope_leave;');
  const rest = ptx.slice(bodyAt + body.length + 1);
  return `${before}${lengthened(head)}{\n${ENTER}${diverted}${LEAVE}}${SPIN_KERNEL}${rest}`;
}
