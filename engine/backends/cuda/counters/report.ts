/** Reads the tables that Nsight Compute prints. */
import { csvParseRows } from 'd3';
import type { HardwareReport, Instruction } from '#core/studies/explain/hardware/report.ts';
import type { Place } from '#core/studies/explain/model.ts';
import { filesOf, keyOfFile, type UserFiles } from '../compiler/ptx.ts';

export const METRICS = {
  dramReadBytes: 'dram__bytes_read.sum',
  dramWriteBytes: 'dram__bytes_write.sum',
  l1HitShare: 'l1tex__t_sector_hit_rate.pct',
  l2HitShare: 'lts__t_sector_hit_rate.pct',
  achievedOccupancy: 'sm__warps_active.avg.pct_of_peak_sustained_active',
};

export interface Tables {
  /** One row of metrics, under their names and units. */
  metrics: string;
  /** A row for each instruction. */
  instructions: string;
  /** For each file its lines, each followed by its instructions. */
  lines: string;
}

/** Row by row, since a line of source in a cell may have quotes that are not escaped. */
const rowsOf = (text: string): string[][] =>
  text.split('\n').flatMap((line) => (line.startsWith('"') ? csvParseRows(line) : []));

const numberIn = (cell = ''): number => parseFloat(cell.replaceAll(',', ''));

function readMetrics(text: string): Omit<HardwareReport, 'instructions'> {
  const [names = [], units = [], values = []] = rowsOf(text);
  const entries = Object.entries(METRICS).map(([key, name]) => {
    const at = names.indexOf(name);
    const value = numberIn(values[at]) / (units[at] === '%' ? 100 : 1);
    return [key, Number.isNaN(value) ? null : value];
  });
  return Object.fromEntries(entries) as Omit<HardwareReport, 'instructions'>;
}

/** For each address, its lines: an inlined instruction is listed with each call that leads to it. */
function placesIn(text: string): Map<string, Place[]> {
  const places = new Map<string, Place[]>();
  let [file, line] = ['', 0];
  for (const [first, second, address] of rowsOf(text)) {
    if (first === 'File Path') file = keyOfFile(second);
    else if (first !== '') line = Number(first);
    else places.set(address, [...(places.get(address) ?? []), { file, line }]);
  }
  return places;
}

/** Tells whether one line calls the function that holds another. */
function callsIn(ptx: string): (caller: Place, called: Place) => boolean {
  const files = filesOf(ptx);
  const keyOf = (file: string | undefined, line: number | string): string => `${line} ${file}`;
  const pairs = Array.from(
    ptx.matchAll(/\.loc\s+(\d+) (\d+) \d+,.* inlined_at (\d+) (\d+)/g),
    ([, file, line, outerFile, outerLine]) =>
      `${keyOf(files.get(Number(outerFile)), outerLine)}\n${keyOf(files.get(Number(file)), line)}`,
  );
  const known = new Set(pairs);
  return (caller, called) =>
    known.has(`${keyOf(caller.file, caller.line)}\n${keyOf(called.file, called.line)}`);
}

export function readReport(tables: Tables, ptx: string, files: UserFiles): HardwareReport {
  const [places, calls] = [placesIn(tables.lines), callsIn(ptx)];
  function placeOf(address: string): Place | null {
    const own = places.get(address)?.filter(({ file, line }) => files.has(file) && line > 0) ?? [];
    const inner = own.find((one) => !own.some((other) => other !== one && calls(one, other)));
    return inner ? { file: files.get(inner.file) ?? inner.file, line: inner.line } : null;
  }

  const rows = rowsOf(tables.instructions);
  const titles = rows.find(([first]) => first === 'Address') ?? [];
  const reasons = titles.filter((title) => /^stall_\w+$/.test(title));
  const instructions = rows
    .filter(([first]) => first.startsWith('0x'))
    .map((row): Instruction => {
      const figure = (title: string): number => numberIn(row[titles.indexOf(title)]) || 0;
      return {
        text: row[1].trim(),
        place: placeOf(row[0]),
        warps: figure('Instructions Executed'),
        lanes: figure('Thread Instructions Executed'),
        actingLanes: figure('Predicated-On Thread Instructions Executed'),
        sectors: figure('L2 Theoretical Sectors Global'),
        idealSectors: figure('L2 Theoretical Sectors Global Ideal'),
        passes: figure('L1 Wavefronts Shared'),
        idealPasses: figure('L1 Wavefronts Shared Ideal'),
        stalls: Object.fromEntries(
          reasons.map((title) => [title.slice('stall_'.length), figure(title)]),
        ),
      };
    });
  return { ...readMetrics(tables.metrics), instructions };
}
