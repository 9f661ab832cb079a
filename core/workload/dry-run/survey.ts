/** What a launch would do, as far as a few of its work-items tell. */
import { mean, sum } from 'd3';
import type { Interpreter, Trial } from './interpreter.ts';
import type { Draw, Fault, Touch } from './memories.ts';
import type { Outline } from './outline.ts';

export interface Survey {
  faults: Fault[];
  isEndless: boolean;
  /** How many loads and stores of the source were reached: by any work-item, and by one on average. */
  sitesReached: number;
  sitesPerItem: number;
  /** Loads, stores and turns of the whole launch. */
  work: number;
  /** By memory. */
  uses: Map<number, Use>;
}

export interface Use {
  end: number;
  isRead: boolean;
  isWritten: boolean;
  isCounter: boolean;
  /** The work-item and the data that reached furthest. */
  item: number[];
  draw: Draw;
}

type Touches = Map<number, Touch>;

const QUICK_TURNS = 0;
const THOROUGH_TURNS = 16;
/** Loads may well be shared, but rows that run into each other still suggest a wrong pitch. */
const WEIGHT_OF_LOADS = 0.3;

/** The corners of the range, and places inside it that are neither first nor last in their group. */
function sampleOf({ global, local }: Trial): [item: number[], draw: Draw][] {
  const within = (share: number, inGroup: number) =>
    global.map((size, at) => {
      const group = Math.floor((share * size) / local[at]);
      return Math.min(size - 1, group * local[at] + Math.floor(inGroup * local[at]));
    });
  const [first, last] = [global.map(() => 0), global.map((size) => size - 1)];
  const corners = global.length > 1 ? global.map((_, at) => first.with(at, last[at])) : [];
  return [
    [first, 'least'],
    [first, 'greatest'],
    [last, 'greatest'],
    [last, 'least'],
    ...corners.map((corner): [number[], Draw] => [corner, 'mixed']),
    [within(0, 0.999), 'mixed'],
    [within(0.9999999, 0), 'greatest'],
    [within(0.1, 0.3), 'greatest'],
    [within(0.3, 0.8), 'mixed'],
    [within(0.7, 0.2), 'mixed'],
    [within(0.9, 0.6), 'mixed'],
  ];
}

export class Surveyor {
  private uses = new Map<number, Use>();

  constructor(
    private readonly outline: Outline,
    private readonly interpreter: Interpreter,
  ) {}

  survey(trial: Trial, turns = QUICK_TURNS): Survey {
    const { interpreter } = this;
    interpreter.begin(trial, turns);
    const uses = (this.uses = new Map<number, Use>());
    const works: number[] = [];
    const sample = sampleOf(trial).map(([item, draw]) => {
      const touches = this.follow(item, draw);
      works.push(interpreter.work);
      return touches;
    });
    const reached = new Set<number>();
    for (const touches of sample) for (const key of touches.keys()) reached.add(key);
    return {
      faults: [...interpreter.memories.faults.values()],
      isEndless: interpreter.isEndless,
      sitesReached: reached.size,
      sitesPerItem: mean(sample, ({ size }) => size) ?? 0,
      work: (mean(works) ?? 0) * trial.global.reduce((all, size) => all * size, 1),
      uses,
    };
  }

  /**
   * Log 2 of how many work-items share an element that they store to, and of the gaps between
   * groups. It is of the trial that was surveyed last.
   */
  crowding(trial: Trial): { overlap: number; gaps: number } {
    const [first, middle] = [0, 0.5].map((inGroup) => this.nesting(trial, inGroup));
    return {
      overlap: Math.max(first.overlap, middle.overlap),
      gaps: Math.max(first.gaps, middle.gaps),
    };
  }

  /** A guard can put the furthest access anywhere in the range, so each is climbed towards. */
  surveyThoroughly(trial: Trial, mostEffort: number): Survey {
    const { interpreter } = this;
    const survey = this.survey(trial, THOROUGH_TURNS);
    const limit = interpreter.effort + mostEffort;
    const tried = new Set<string>();
    for (let step = Math.max(...trial.global) / 2; step > 0.5; step /= 2) {
      for (const [memory, use] of survey.uses) {
        if (!trial.given.has(memory)) continue;
        trial.global.forEach((size, at) => {
          for (const move of [Math.ceil(step), -Math.ceil(step)]) {
            const item = use.item.with(at, Math.max(0, Math.min(size - 1, use.item[at] + move)));
            const key = `${item.join()} ${use.draw}`;
            if (!tried.has(key) && interpreter.effort < limit) this.follow(item, use.draw);
            tried.add(key);
          }
        });
      }
    }
    return { ...survey, faults: [...interpreter.memories.faults.values()] };
  }

  private follow(item: number[], draw: Draw): Touches {
    const touches = this.interpreter.follow(item, draw);
    for (const { site, memory, isStore, end } of touches.values()) {
      let use = this.uses.get(memory);
      if (!use || end > use.end) {
        const { isRead = false, isWritten = false, isCounter = false } = use ?? {};
        this.uses.set(memory, (use = { end, item, draw, isRead, isWritten, isCounter }));
      }
      use.isRead ||= !isStore;
      use.isWritten ||= isStore;
      use.isCounter ||= !!this.outline.sites[site].isAtomic;
    }
    return touches;
  }

  /**
   * A step to the next work-item or group moves an address by a stride. Work-items keep out of each
   * other's way where each stride spans all the steps of the shorter ones.
   */
  private nesting({ global, local, given }: Trial, inGroup: number) {
    const groups = global.map((size, at) => Math.ceil(size / local[at]));
    const item = local.map((size, at) =>
      Math.min(
        global[at] - 1,
        Math.floor((groups[at] - 1) / 4) * size + Math.floor(inGroup * (size - 1)),
      ),
    );
    const [base, again] = (['greatest', 'mixed'] as const).map((draw) => this.follow(item, draw));
    const axes = global.flatMap((_, at) =>
      [
        { count: local[at], step: 1, isOfGroups: false },
        { count: groups[at], step: local[at], isOfGroups: true },
      ]
        .filter(({ count, step }) => count > 1 && item[at] + step < global[at])
        .map((axis) => ({
          ...axis,
          touches: this.follow(item.with(at, item[at] + axis.step), 'greatest'),
        })),
    );
    const figures = [...base].flatMap(([key, touch]) => {
      const { site, memory, isStore, firstOffset, stride: turn = 0, end } = touch;
      const isOfData = (again.get(key)?.firstOffset ?? firstOffset) !== firstOffset;
      if (!given.get(memory)?.isGlobal || isOfData || this.outline.sites[site].isAtomic) return [];
      const strides = axes
        .map(({ count, isOfGroups, touches }) => {
          const stride = Math.abs((touches.get(key)?.firstOffset ?? NaN) - firstOffset);
          return { count, isOfGroups, stride };
        })
        .filter(({ stride }) => stride > 0 || (isStore && stride === 0));
      // A loop that stores is one more dimension.
      if (isStore && turn > 0)
        strides.push({
          count: Math.ceil((end - firstOffset) / turn),
          isOfGroups: false,
          stride: turn,
        });
      strides.sort((a, b) => a.stride - b.stride);
      // One place for all is a flag.
      if (!strides.some(({ stride }) => stride > 0)) return [];
      let [span, overlap, gaps] = [0, 0, 0];
      for (const { stride, count, isOfGroups } of strides) {
        const bits = stride === 0 ? count : Math.min(count, span / stride);
        overlap += Math.max(0, Math.log2(bits));
        if (isOfGroups && span > 0 && stride > span) gaps += Math.log2(stride / span);
        span = Math.max(span, stride * count);
      }
      return { overlap: overlap * (isStore ? 1 : WEIGHT_OF_LOADS), gaps };
    });
    const share = (of: 'overlap' | 'gaps') =>
      sum(figures, (each) => each[of]) / (figures.length || 1);
    return { overlap: share('overlap'), gaps: share('gaps') };
  }
}
