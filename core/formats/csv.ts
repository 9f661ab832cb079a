import { COMMAND_STATUSES, COMMAND_TYPES, listAt, NONE, type Trace } from '../trace/model.ts';
import { rememberedTexts } from './pieces.ts';

export type CsvCell = string | number | null | undefined;

function csvCell(cell: CsvCell): string {
  if (typeof cell !== 'string') return Number.isFinite(cell) ? String(cell) : '';
  // A spreadsheet would run such text as a formula; the apostrophe keeps it text.
  const text = /^[=+\-@\t\r]/.test(cell) ? `'${cell}` : cell;
  return /[",;\p{Cc}]/u.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** One line, with its ending. A missing figure is an empty cell. */
export function csvRow(cells: readonly CsvCell[]): string {
  return `${cells.map(csvCell).join(',')}\n`;
}

export function* writeCsv(trace: Trace): Generator<string> {
  yield csvRow([
    'id',
    'device',
    'timing',
    'queue',
    'type',
    'name',
    'status',
    'bytes',
    'global',
    'local',
    'queued_ns',
    'submit_ns',
    'start_ns',
    'end_ns',
    'complete_ns',
    'duration_ns',
    'waits_for',
  ]);
  const devices = new Map(trace.devices.map((device) => [device.id, device]));
  const queueCells = rememberedTexts(trace.queues, ({ id, device }) =>
    csvRow([devices.get(device)?.name, devices.get(device)?.timing, id]).slice(0, -1),
  );
  const nameCell = rememberedTexts(trace.names, csvCell);
  const rangeCells = rememberedTexts(
    trace.traits,
    ({ range }) => `${range?.global.join('x') ?? ''},${range?.local?.join('x') ?? ''}`,
  );
  const {
    count,
    id,
    queue,
    type,
    name,
    status,
    bytes,
    traits,
    queued,
    submit,
    start,
    end,
    complete,
    waitsFor,
  } = trace.commands;
  for (let row = 0; row < count; row++) {
    let waits = '';
    for (const awaited of listAt(waitsFor, row)) waits += waits ? ` ${id[awaited]}` : id[awaited];
    yield (
      `${id[row]},${queue[row] === NONE ? ',,' : queueCells(queue[row])},${COMMAND_TYPES[type[row]]},${nameCell(name[row])},${COMMAND_STATUSES[status[row]]},${csvCell(bytes[row])},${rangeCells(traits[row])},` +
      `${csvCell(queued[row])},${csvCell(submit[row])},${csvCell(start[row])},${csvCell(end[row])},${csvCell(complete[row])},${csvCell(end[row] - start[row])},${waits}\n`
    );
  }
}
