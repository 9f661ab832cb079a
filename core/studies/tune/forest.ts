/** A forest of randomised regression trees, which guesses a configuration's time from those tried. */

export interface Example {
  features: readonly number[];
  value: number;
}

/** A feature, plus or minus another. Of sizes that double from value to value, that is a product or a ratio. */
interface Cut {
  feature: number;
  other: number;
  sign: number;
  threshold: number;
}

type Tree = number | (Cut & { below: Tree; above: Tree });

const TREES = 12;
/** Of the cuts that are drawn, those across two features. */
const SHARE_OF_PAIRS = 0.5;

function placeOf(features: readonly number[], { feature, other, sign }: Cut): number {
  return features[feature] + sign * features[other];
}

/** Draws the cut's threshold, and says how well that parts the fast from the slow. -1 if it parts none. */
function tryCut(cut: Cut, examples: Example[], total: number, random: () => number): number {
  let [low, high] = [Infinity, -Infinity];
  for (const { features } of examples) {
    low = Math.min(low, placeOf(features, cut));
    high = Math.max(high, placeOf(features, cut));
  }
  cut.threshold = low + random() * (high - low);
  if (!(cut.threshold < high)) return -1;
  let [count, sum] = [0, 0];
  for (const { features, value } of examples) {
    if (placeOf(features, cut) > cut.threshold) continue;
    count++;
    sum += value;
  }
  return sum ** 2 / count + (total - sum) ** 2 / (examples.length - count);
}

/** Each takes the best of a few random cuts, so the trees differ most where little is known. */
function grow(examples: Example[], random: () => number): Tree {
  const total = examples.reduce((sum, { value }) => sum + value, 0);
  const width = examples[0].features.length;
  const anyFeature = () => Math.floor(random() * width);
  let best: { cut: Cut; score: number } | undefined;
  for (let draw = 0; examples.length > 1 && draw < (best ? width : 4 * width); draw++) {
    const sign = random() < SHARE_OF_PAIRS ? Math.sign(random() - 0.5) : 0;
    const cut = { feature: anyFeature(), other: anyFeature(), sign, threshold: 0 };
    const score = tryCut(cut, examples, total, random);
    if (score > (best?.score ?? -1)) best = { cut, score };
  }
  if (!best) return total / examples.length;
  const { cut } = best;
  const { feature, other, sign, threshold } = cut;
  const below = examples.filter(({ features }) => placeOf(features, cut) <= threshold);
  const above = examples.filter(({ features }) => placeOf(features, cut) > threshold);
  return {
    feature,
    other,
    sign,
    threshold,
    below: grow(below, random),
    above: grow(above, random),
  };
}

/** Gives the trees' mean guess for some features, and how far they disagree. */
export function growForest(
  examples: Example[],
  random: () => number,
): (features: readonly number[]) => { mean: number; spread: number } {
  const trees = Array.from({ length: TREES }, () => grow(examples, random));
  return (features) => {
    let [sum, squares] = [0, 0];
    for (let node of trees) {
      while (typeof node !== 'number')
        node = placeOf(features, node) <= node.threshold ? node.below : node.above;
      sum += node;
      squares += node ** 2;
    }
    const mean = sum / TREES;
    return { mean, spread: Math.sqrt(Math.max(0, squares / TREES - mean ** 2)) };
  };
}
