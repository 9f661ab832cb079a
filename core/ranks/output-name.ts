import { inputError } from '../base/errors.ts';
import { rankIn } from './launchers.ts';

export interface Writer {
  pid: number;
  host: string;
  env: Record<string, string | undefined>;
}

const PLACEHOLDER = /%(?:[%phr]|q\{([^}]*)\})/g;

function expanded(template: string, { pid, host, env }: Writer): string {
  return template.replace(PLACEHOLDER, (placeholder, variable: string | undefined) => {
    if (variable !== undefined) {
      const value = env[variable];
      if (value) return value;
      throw inputError(`Cannot name the trace ${template}: the variable ${variable} is not set.`);
    }
    if (placeholder === '%r') return String(rankIn(env).rank ?? 0);
    return placeholder === '%p' ? String(pid) : placeholder === '%h' ? host : '%';
  });
}

/**
 * Whether a script has put the rank in already, as in `run.3.json` or `rank3/run.json`. Only the last
 * number counts, so that no two ranks can both take one path for their own.
 */
function endsWithRank(path: string, rank: number): boolean {
  const digits =
    /(\d+)[^\d/]*$/.exec(path)?.[1] ?? /(?:^|\W|_|rank)(\d+)\/[^/]*$/i.exec(path)?.[1] ?? NaN;
  return Number(digits) === rank;
}

/**
 * Expands `%p`, `%h`, `%r`, `%q{VARIABLE}` and `%%`. Where other ranks could arrive at the same name,
 * the rank goes in before the extension.
 */
export function outputName(template: string, writer: Writer): string {
  const path = expanded(template, writer);
  const { rank, rankCount = 1 } = rankIn(writer.env);
  const used = new Set(template.match(PLACEHOLDER));
  const isOwn =
    rank === undefined ||
    rankCount <= 1 ||
    /^(-$|\/dev\/(?!shm\/))/.test(path) ||
    used.has('%r') ||
    (used.has('%p') && used.has('%h')) ||
    endsWithRank(path, rank);
  return isOwn ? path : path.replace(/(\.json)?(\.gz)?$/i, `.${rank}$&`);
}
