import { fileName } from '#core/base/paths.ts';
import type { Context } from '../base/context.ts';
import { isUnsaved, type Document, type Documents } from './documents.ts';
import { copySample } from './new-files.ts';

interface Bench {
  documents: Documents;
  state: { path: string | null; sourceTab: string | null };
  showTab(path: string): void;
}

/** Saves the workbench's edits. */
export class Saving {
  constructor(
    private readonly context: Context,
    private readonly bench: Bench,
    private readonly goOnIn: (copy: string) => Promise<void>,
  ) {}

  /** False if anything is left unsaved. A sample is never overwritten: work goes on in its copy. */
  async save(): Promise<boolean> {
    const { documents } = this.bench;
    const { layout, notices } = this.context;
    const target = documents.find(this.bench.state.path);
    const isSample = target !== undefined && documents.isBundled(target.path);
    for (const document of documents.state.all.filter(isUnsaved)) {
      const { path } = document;
      if (documents.isBundled(path)) {
        if (!isSample && !(await this.saveBorrowed(document))) return false;
      } else if (!(await documents.save(path))) {
        this.bench.showTab(path);
        layout.showView('source');
        const hint = 'Choose above the editor which version to keep, and save again.';
        notices.show({ tone: 'problem', message: `${fileName(path)} has changed on disk.`, hint });
        return false;
      }
    }
    return !isSample || this.saveSample(target);
  }

  /** Edits that the user gives up stay until another file really takes their place. */
  async confirmLeaving(): Promise<boolean> {
    const names = this.bench.documents.unsavedNames;
    const answer = names.length > 0 ? await this.context.api.askAboutUnsavedFiles(names) : null;
    return answer === 'save' ? this.save() : answer !== 'cancel';
  }

  private async saveSample(target: Document): Promise<boolean> {
    const { documents } = this.bench;
    const own = documents.state.all.filter(({ path }) => documents.isBundled(path));
    const shown = own.find(({ path }) => path === this.bench.state.sourceTab) ?? target;
    const others = own.filter((document) => document !== shown);
    const copies = await copySample(this.context.api, shown, others);
    const [copy, shownCopy] = [target, shown].map(({ path }) => copies?.get(path));
    if (!copy || !shownCopy) return false;
    await this.goOnIn(copy);
    this.bench.showTab(shownCopy);
    const message = `Now editing your copy, ${fileName(shownCopy)}.`;
    this.context.notices.show({ tone: 'success', message });
    return true;
  }

  /** For a sample's source that the user's own workload names. */
  private async saveBorrowed(document: Document): Promise<boolean> {
    const copy = (await copySample(this.context.api, document, []))?.get(document.path);
    if (!copy) return false;
    this.bench.documents.revert(document.path);
    const message = `Saved a copy. To use it, name ${copy} in the workload.`;
    this.context.notices.show({ tone: 'warning', message });
    return true;
  }
}
