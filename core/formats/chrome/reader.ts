import * as z from 'zod';
import { countOf, formatCount } from '../../base/units.ts';
import { NONE, type Trace, type Warning } from '../../trace/model.ts';
import { ClscopeReader } from '../clscope/reader.ts';
import type { RowDefaults } from '../clscope/row-reader.ts';
import type { JsonCursor } from '../json/cursor.ts';
import { ROOT_LIST, type Section } from '../json/document.ts';
import type { Completeness, FormatReader } from '../reader.ts';
import { generic } from './dialects/generic.ts';
import { interceptLayer } from './dialects/intercept-layer.ts';
import { pytorch } from './dialects/pytorch.ts';
import { ChromeEvent } from './event.ts';
import { Imported } from './imported.ts';
import { Slices } from './slices.ts';
import { OWN } from './write.ts';

/** The first that recognises a file converts it. */
const DIALECTS = [interceptLayer, pytorch];

const gpuList = z.array(z.object({ id: z.coerce.number(), name: z.string() })).catch([]);
const rankInfo = z.object({ rank: z.int().nonnegative().optional() }).catch({});
const hostName = z.string().optional().catch(undefined);

function skippedWarnings(skipped: [string, number][]): Warning[] {
  const parts = skipped
    .filter(([, count]) => count > 0)
    .map(([what, count]) => `${what}: ${formatCount(count)}`);
  return parts.length > 0
    ? [
        {
          code: 'import-skipped',
          message: `Left out, as they are no spans of time that clscope can place: ${parts.join('; ')}.`,
        },
      ]
    : [];
}

/** Chrome trace JSON, read leniently: tools write it by hand, and are often killed midway. */
export class ChromeReader implements FormatReader {
  readonly sections: Record<string, Section>;
  private readonly event = new ChromeEvent();
  private readonly slices = new Slices();
  private readonly own = new ClscopeReader();
  private readonly defaults: RowDefaults = { name: NONE, start: NaN, end: NaN };
  private sawEventsKey = false;
  private malformedCount = 0;
  private baseTimeNs = 0n;

  constructor() {
    const { writer } = this.slices;
    const events = {
      readEntry: (cursor: JsonCursor) => this.readEvent(cursor),
      onMalformed: () => this.malformedCount++,
    };
    this.sections = {
      [ROOT_LIST]: events,
      traceEvents: { ...events, onOpen: () => (this.sawEventsKey = true) },
      deviceProperties: {
        read: (cursor) =>
          gpuList
            .parse(cursor.value())
            .forEach(({ id, name }) => this.slices.deviceNames.set(String(id), name)),
      },
      distributedInfo: { read: (cursor) => (writer.rank = rankInfo.parse(cursor.value()).rank) },
      host_name: { read: (cursor) => (writer.host = hostName.parse(cursor.value())) },
      baseTimeNanoseconds: {
        read: (cursor) =>
          (this.baseTimeNs = BigInt(
            /^\d{1,20}$/.exec(cursor.text(cursor.skipValue(), cursor.at))?.[0] ?? 0,
          )),
      },
    };
    this.own.expectNoCommandList();
  }

  recognised(): boolean {
    return this.sawEventsKey || this.slices.eventCount > 0 || this.own.recognised();
  }

  build(completeness: Completeness, damage: Warning[]): Trace {
    const { slices, own, event } = this;
    const malformed = {
      code: 'damaged-records',
      message: `The file is damaged: ${countOf(this.malformedCount, 'event')} could not be read.`,
    };
    const warningsWith = (what: string, count: number): Warning[] => [
      ...skippedWarnings([...slices.skipped, [what, count]]),
      ...(this.malformedCount > 0 ? [malformed] : []),
      ...damage,
    ];
    if (own.recognised() || own.rows.builder.commands.count > 0) {
      return own.build(
        own.recognised() || completeness === 'partial' ? completeness : 'cut-off',
        warningsWith('slices that another tool added', slices.table.count),
        event.timeBase,
      );
    }
    const unbegunCount = slices.pairEnds();
    const warnings = warningsWith('ends without a beginning', unbegunCount);
    const lostCount = slices.lostCount + unbegunCount;
    if (lostCount > 0)
      warnings.unshift({
        code: 'spans-lost',
        message: `The file lacks the start or the end of ${countOf(lostCount, 'slice')}, so it is not the whole run.`,
      });
    const imported = new Imported(slices);
    (DIALECTS.find((dialect) => dialect.recognises(slices)) ?? generic).convert(slices, imported);
    return imported.build(this.baseTimeNs + event.timeBase, warnings);
  }

  private readEvent(cursor: JsonCursor): void {
    const { event, own, defaults } = this;
    event.read(cursor);
    if (event.category === OWN.wait) return;
    const isOwnRow =
      event.category === OWN.command ||
      event.category === OWN.hostCall ||
      event.category === OWN.range;
    if (isOwnRow && event.argsAt >= 0 && event.start + event.duration >= 0) {
      defaults.name = own.rows.builder.dictionary.nameIndex(event.name);
      defaults.start = event.start;
      defaults.end = event.start + event.duration;
      const after = cursor.at;
      cursor.at = event.argsAt;
      if (event.category === OWN.command) own.rows.readCommand(cursor, defaults);
      else if (event.category === OWN.range) own.rows.readRange(cursor, defaults);
      else own.rows.readHostCall(cursor, defaults);
      cursor.at = after;
    } else if (event.phase !== 'M' || event.argsAt < 0) this.slices.add(event, cursor);
    else if (event.name === OWN.header) own.addHeader(event.args(cursor));
    else if (event.name === OWN.workGroups) own.addWorkGroups(event.args(cursor));
    else if (event.name === OWN.untimedCommand)
      event.revisit(cursor, event.argsAt, () => own.rows.readCommand(cursor));
    else this.slices.add(event, cursor);
  }
}
