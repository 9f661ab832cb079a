import * as z from 'zod/mini';
import { inputError, toFailure, type Failure } from '#core/base/errors.ts';
import { fileName } from '#core/base/paths.ts';
import { pathBeside } from '#core/workload/file/paths.ts';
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

const draftsSchema = z.record(z.string(), z.object({ text: z.string(), saved: z.string() }));

export function isEdited({ text, saved }: Pick<Document, 'text' | 'saved'>): boolean {
  return text !== saved;
}

/** Edited, or gone from the disk: either way its text is only here. */
export function isUnsaved(document: Document): boolean {
  return isEdited(document) || (document.failure !== null && document.text !== '');
}

/** The texts of the open target: what is on disk, what the user has typed, and how they differ. */
export class Documents extends Store<{ all: Document[] }> {
  /** Unsaved texts by path, each with the text that it began from. They outlive a crash. */
  private readonly drafts: Map<string, Pick<Document, 'text' | 'saved'>>;
  private readonly watches = new Map<string, AbortController>();

  constructor(private readonly context: Context) {
    super(context.changes, { all: [] });
    this.drafts = new Map(Object.entries(context.settings.read('drafts', draftsSchema) ?? {}));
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
  get recoveredDrafts(): string[] {
    return [...this.drafts.keys()].filter((path) => !this.watches.has(path));
  }

  /** Samples and examples cannot be overwritten, only saved under another name. */
  isBundled(path: string): boolean {
    const { samplesFolder, examplesFolder } = this.context.startup;
    return [samplesFolder, examplesFolder].some(
      (folder) => path.startsWith(folder) && /[\\/]/.test(path.charAt(folder.length)),
    );
  }

  /** Follows a file's changes until it is closed. The app's own saves count too. */
  watch(path: string, onChange: () => void): void {
    const watch = new AbortController();
    this.watches.set(path, watch);
    const changes = this.context.stream('watchFile', { path }, watch.signal);
    (async () => {
      while (!(await changes.next()).done && !watch.signal.aborted) onChange();
    })().catch(this.context.notices.reportError);
  }

  async open(path: string): Promise<void> {
    if (this.watches.has(path)) return;
    this.watch(path, () => void whileBusy(this.read(path)));
    await whileBusy(this.read(path));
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

  /** False if the file has changed on disk, or the user did not want a copy of a sample. */
  async save(path: string): Promise<boolean> {
    // The watch may not have noticed yet what another program has just written.
    await this.read(path);
    const document = this.find(path);
    if (!document || document.conflict) return false;
    if (this.isBundled(path)) {
      const copy = await this.saveCopyOf(document);
      if (copy === null) return false;
      this.revert(path);
      const message = `Saved a copy. To use it, name ${copy} in the workload.`;
      this.context.notices.show({ tone: 'success', message });
      return true;
    }
    await this.context.api.writeFile({ path, contents: document.text });
    this.change(path, { saved: document.text, conflict: false, failure: null });
    return true;
  }

  /** Copies the sample with the sources that it names, and gives the copy's path. */
  async saveSample(sample: Document): Promise<string | null> {
    const { api } = this.context;
    const copy = await this.saveCopyOf(sample);
    if (copy === null) return null;
    for (const { path: original, text, failure } of this.state.all) {
      if (original === sample.path || failure || !this.isBundled(original)) continue;
      const path = pathBeside(copy, fileName(original));
      // The user agreed to replace only the file named in the dialog.
      if ((await api.readText({ path }).catch(() => text)) !== text) {
        throw inputError(
          `The copy needs ${fileName(path)} beside it, and a different file has that name there.`,
          'Save again, into another folder. Your edits are still open.',
        );
      }
      await api.writeFile({ path, contents: text });
    }
    await api.addRecentFile({ path: copy });
    return copy;
  }

  private async saveCopyOf({ path: sample, text }: Document): Promise<string | null> {
    const { api } = this.context;
    const name = fileName(sample);
    const path = await api.chooseSavePath({ title: `Save a copy of the sample ${name}`, name });
    if (path !== null) await api.writeFile({ path, contents: text });
    return path;
  }

  private change(path: string, change: Partial<Document>): void {
    const document = this.find(path);
    if (!document) return;
    const changed = { ...document, ...change };
    this.store({ ...changed, conflict: changed.conflict && isEdited(changed) });
  }

  private async read(path: string): Promise<void> {
    const onDisk = await this.context.api.readText({ path }).catch(toFailure);
    if (!this.watches.has(path)) return;
    const blank = { path, text: '', saved: '', conflict: false };
    const known = { ...blank, ...this.drafts.get(path), ...this.find(path) };
    if (typeof onDisk !== 'string') return this.store({ ...known, failure: onDisk });
    const text = isEdited(known) ? known.text : onDisk;
    const conflict = text !== onDisk && (known.conflict || onDisk !== known.saved);
    this.store({ path, text, saved: onDisk, conflict, failure: null });
  }

  private store(document: Document): void {
    const { all } = this.state;
    const place = all.findIndex(({ path }) => path === document.path);
    this.setDraft(document.path, document);
    this.set({ all: place < 0 ? [...all, document] : all.with(place, document) });
  }

  private setDraft(path: string, document: Document | null): void {
    if (document && isEdited(document))
      this.drafts.set(path, { text: document.text, saved: document.saved });
    else if (!this.drafts.delete(path)) return;
    this.context.settings.write('drafts', Object.fromEntries(this.drafts));
  }
}
