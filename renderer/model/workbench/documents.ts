import * as z from 'zod/mini';
import { toFailure, type Failure } from '#core/base/errors.ts';
import { fileName } from '#core/base/paths.ts';
import { whileBusy } from '../../platform/busy.ts';
import type { Context } from '../base/context.ts';
import { Store } from '../base/store.ts';

export interface Document {
  path: string;
  text: string;
  /** As last read or written. */
  saved: string;
  /** The file changed on disk under unsaved edits, and the user has yet to choose between them. */
  conflict: boolean;
  /** Why the file cannot be read now. The text that was read before is kept. */
  failure: Failure | null;
}

/** Unsaved text, with the text that it began from and the target that it was open for. */
const draft = z.object({ text: z.string(), saved: z.string(), target: z.optional(z.string()) });

export function isEdited({ text, saved }: Pick<Document, 'text' | 'saved'>): boolean {
  return text !== saved;
}

/** Edited, or gone from the disk: either way its text is only here. */
export function isUnsaved(document: Document): boolean {
  return isEdited(document) || (document.failure !== null && document.text !== '');
}

/** The texts of the open target: what is on disk, what the user has typed, and how they differ. */
export class Documents extends Store<{ all: Document[] }> {
  /** By path. They outlive a crash. */
  private readonly drafts: Map<string, z.infer<typeof draft>>;
  private readonly watches = new Map<string, AbortController>();
  /** Files that a build reads, and that have no text to show. */
  private readonly followed = new Map<string, AbortController>();
  /** Reads and saves take turns, so that a slow read cannot bring back what a save has replaced. */
  private lastTurn: Promise<unknown> = Promise.resolve();

  constructor(private readonly context: Context) {
    super(context.changes, { all: [] });
    const stored = context.settings.read('drafts', z.record(z.string(), draft));
    this.drafts = new Map(Object.entries(stored ?? {}));
  }

  find(path: string | null): Document | undefined {
    return this.state.all.find((document) => document.path === path);
  }

  /** One object for as long as the file stays open, on which a view can hang what it knows of it. */
  openingOf(path: string): object | undefined {
    return this.watches.get(path);
  }

  get unsavedNames(): string[] {
    return this.state.all.filter(isUnsaved).map(({ path }) => fileName(path));
  }

  /** The files with unsaved edits from before a crash, which have not been opened since. */
  get recoveredDrafts(): { path: string; target: string }[] {
    const unopened = [...this.drafts].filter(([path]) => !this.watches.has(path));
    return unopened.map(([path, { target = path }]) => ({ path, target }));
  }

  /** Samples and examples cannot be overwritten, only saved under another name. */
  isBundled(path: string): boolean {
    const { samplesFolder, examplesFolder } = this.context.startup;
    return [samplesFolder, examplesFolder].some(
      (folder) => path.startsWith(folder) && /[\\/]/.test(path.charAt(folder.length)),
    );
  }

  /** Watches these files in place of those that it was given before. */
  follow(paths: string[], onChange: () => void): void {
    for (const [path, watch] of this.followed) {
      if (paths.includes(path)) continue;
      watch.abort();
      this.followed.delete(path);
    }
    for (const path of paths)
      if (!this.followed.has(path)) this.followed.set(path, this.watch(path, onChange));
  }

  /** The first that is opened is the target. */
  async open(path: string): Promise<void> {
    if (this.watches.has(path)) return;
    this.watches.set(
      path,
      this.watch(path, () => void this.read(path)),
    );
    await this.read(path);
  }

  /** Drops their unsaved edits too, so ask first. */
  close(paths = [...this.watches.keys()]): void {
    for (const path of paths) {
      this.watches.get(path)?.abort();
      this.watches.delete(path);
      this.setDraft(path, null);
    }
    if (paths.length > 0)
      this.set({ all: this.state.all.filter(({ path }) => !paths.includes(path)) });
  }

  edit(path: string, text: string): void {
    this.change(path, { text });
  }

  keepMine(path: string): void {
    this.change(path, { conflict: false });
  }

  revert(path: string): void {
    const document = this.find(path);
    if (document) this.edit(path, document.saved);
  }

  /** False if the file has changed on disk, which the watch may not have noticed yet. */
  save(path: string): Promise<boolean> {
    return this.inTurn(async () => {
      const document = this.find(path);
      if (!document || document.conflict) return false;
      const { text, saved: basis } = document;
      const refusal = await this.context.api.saveText({ path, text, basis });
      this.change(path, { saved: refusal?.changedTo ?? text, conflict: !!refusal, failure: null });
      return !refusal;
    });
  }

  private watch(path: string, onChange: () => void): AbortController {
    const watch = new AbortController();
    const changes = this.context.stream('watchFile', { path }, watch.signal);
    (async () => {
      while (!(await changes.next()).done && !watch.signal.aborted) onChange();
    })().catch(this.context.notices.reportError);
    return watch;
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const turn = this.lastTurn.then(work);
    this.lastTurn = turn.catch(() => undefined);
    return whileBusy(turn);
  }

  private change(path: string, change: Partial<Document>): void {
    const document = this.find(path);
    if (!document) return;
    const changed = { ...document, ...change };
    this.store({ ...changed, conflict: changed.conflict && isEdited(changed) });
  }

  private read(path: string): Promise<void> {
    return this.inTurn(async () => {
      const onDisk = await this.context.api.readText({ path }).catch(toFailure);
      if (!this.watches.has(path)) return;
      const known = this.find(path) ?? this.drafts.get(path) ?? { text: '', saved: '' };
      const hadConflict = this.find(path)?.conflict ?? false;
      if (typeof onDisk !== 'string') {
        const { text, saved } = known;
        return this.store({ path, text, saved, conflict: false, failure: onDisk });
      }
      const text = isEdited(known) ? known.text : onDisk;
      const conflict = text !== onDisk && (hadConflict || onDisk !== known.saved);
      this.store({ path, text, saved: onDisk, conflict, failure: null });
    });
  }

  private store(document: Document): void {
    const { all } = this.state;
    const place = all.findIndex(({ path }) => path === document.path);
    this.setDraft(document.path, document);
    this.set({ all: place < 0 ? [...all, document] : all.with(place, document) });
  }

  private setDraft(path: string, document: Document | null): void {
    const [target] = this.watches.keys();
    if (document && isUnsaved(document))
      this.drafts.set(path, { text: document.text, saved: document.saved, target });
    else if (!this.drafts.delete(path)) return;
    this.context.settings.write('drafts', Object.fromEntries(this.drafts));
  }
}
