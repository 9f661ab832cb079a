/** The other machine holds this one's files under a folder of its own. This gives the paths there, and back. */
import { isAbsolute, resolve } from 'node:path';
import { visit } from 'jsonc-parser';
import { fileInArgument } from '#core/workload/form/argument-syntax.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import type { Target } from '#core/workload/form/target.ts';
import { folderInOption, INCLUDE_LINE, INCLUDE_OPTION } from '#system/sources.ts';

/** A copy with each string changed, keys included. `instead` may give a whole object's copy. */
export function withStrings<Value>(
  value: Value,
  change: (text: string) => string,
  instead?: (object: object) => unknown,
): Value {
  const copy = (item: unknown): unknown => {
    if (typeof item === 'string') return change(item);
    if (typeof item !== 'object' || item === null || ArrayBuffer.isView(item)) return item;
    if (Array.isArray(item)) return item.map(copy);
    return (
      instead?.(item) ??
      Object.fromEntries(Object.entries(item).map(([key, inner]) => [change(key), copy(inner)]))
    );
  };
  return copy(value) as Value;
}

export class MovedPaths {
  /** What each text that was rewritten had been. */
  private readonly originals = new Map<string, string>();

  /**
   * `inputs` are the files and folders that go under `tree`. Any other path stays, so that
   * `-I /opt/sdk/include` can mean a folder that only the other machine has.
   */
  constructor(
    private readonly tree: string,
    private readonly inputs: ReadonlySet<string>,
    private readonly outputs: ReadonlyMap<string, string>,
  ) {}

  readonly path = (path: string): string =>
    this.outputs.get(path) ??
    (isAbsolute(path) && this.inputs.has(resolve(path)) ? this.tree + path : path);

  /** A source or a workload, with the full paths in it moved. */
  text(path: string, text: string): string {
    const moved =
      kindOfTarget(path) === 'workload'
        ? this.workload(text)
        : text.replace(INCLUDE_LINE, (line, name: string) =>
            line.replace(name, () => this.path(name)),
          );
    return this.noted(text, moved);
  }

  target(target: Target): Target {
    const { form, edits } = target;
    const moved = withStrings(target, this.path);
    if (edits) {
      moved.edits = Object.fromEntries(
        Object.entries(edits).map(([path, text]) => [this.path(path), this.text(path, text)]),
      );
    }
    if (form) moved.form = withStrings(form, (text) => this.noted(text, this.field(text)));
    return moved;
  }

  /** Anything that came from there, as it would have been here. */
  back<Value>(value: Value): Value {
    // The longest first, since one output's folder may begin as another's name does.
    const places = [...this.outputs].sort(([, a], [, b]) => b.length - a.length);
    return withStrings(
      value,
      (text) =>
        this.originals.get(text) ??
        places.reduce(
          (partly, [here, there]) => partly.replaceAll(there, () => here),
          text.replaceAll(this.tree, ''),
        ),
    );
  }

  private noted(original: string, moved: string): string {
    if (moved !== original) this.originals.set(moved, original);
    return moved;
  }

  private options(options: string): string {
    return options.replace(INCLUDE_OPTION, (option, ...groups: (string | undefined)[]) => {
      const folder = folderInOption(groups);
      return this.path(folder) === folder ? option : `-I "${this.path(folder)}"`;
    });
  }

  private field(text: string): string {
    const file = fileInArgument(text);
    return this.options(file ? text.replace(`@${file}`, () => `@${this.path(file)}`) : text);
  }

  private workload(text: string): string {
    let [moved, copied] = ['', 0];
    visit(text, {
      onLiteralValue: (value: unknown, offset, length) => {
        if (typeof value !== 'string') return;
        const there = this.noted(value, this.options(this.path(value)));
        if (there === value) return;
        moved += text.slice(copied, offset) + JSON.stringify(there);
        copied = offset + length;
      },
    });
    return moved + text.slice(copied);
  }
}
