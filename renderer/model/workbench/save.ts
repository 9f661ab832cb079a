import { fileName } from '#core/base/paths.ts';
import { inputError } from '#core/base/errors.ts';
import { pathBeside } from '#core/workload/file/paths.ts';
import { api } from '../../platform/api.ts';
import { isBundled, saveAs } from './files.ts';
import {
  changeDocument,
  findDocument,
  isEdited,
  revertDocument,
  useDocuments,
  type Document,
} from './documents.ts';
import { showView } from '../base/layout.ts';
import { notify } from '../base/notices.ts';
import { useWorkbench } from './workbench.ts';

function saveCopyOf({ path, text }: Document): Promise<string | null> {
  return saveAs(
    { title: `Save a copy of the sample ${fileName(path)}`, name: fileName(path) },
    text,
  );
}

/** The user agreed to replace only the file named in the dialog, so no other may be replaced. */
async function writeUnlessTaken(path: string, text: string): Promise<void> {
  const existing = await api.readText({ path }).catch(() => text);
  if (existing !== text) {
    throw inputError(
      `The copy needs ${fileName(path)} beside it, and a different file has that name there.`,
      'Save again, into another folder. Your edits are still open.',
    );
  }
  await api.writeFile({ path, contents: text });
}

/** Copies the sample with the sources that it names, and gives the copy's path. */
async function saveSample(sample: Document): Promise<string | null> {
  const copy = await saveCopyOf(sample);
  if (copy === null) return null;
  for (const { path, text, failure } of useDocuments.getState().documents) {
    if (path === sample.path || failure || !isBundled(path)) continue;
    await writeUnlessTaken(pathBeside(copy, fileName(path)), text);
  }
  await api.addRecentFile({ path: copy });
  return copy;
}

async function saveDocument(document: Document): Promise<boolean> {
  const { path, text, conflict } = document;
  if (conflict) {
    useWorkbench.setState({ sourceTab: path });
    showView('source');
    const hint = 'Choose above the editor which version to keep, and save again.';
    notify({ tone: 'problem', message: `${fileName(path)} has changed on disk.`, hint });
    return false;
  }
  if (isBundled(path)) {
    const copy = await saveCopyOf(document);
    if (copy === null) return false;
    revertDocument(path);
    notify({ tone: 'success', message: `Saved a copy. To use it, name ${copy} in the workload.` });
    return true;
  }
  await api.writeFile({ path, contents: text });
  changeDocument(path, { saved: text, conflict: false, failure: null });
  return true;
}

/** False if anything is left unsaved. A sample is never overwritten: work goes on in its copy. */
export async function saveEdits(openCopy: (path: string) => Promise<void>): Promise<boolean> {
  const target = findDocument(useWorkbench.getState().path);
  const isSample = target !== undefined && isBundled(target.path);
  for (const document of useDocuments.getState().documents) {
    const removed = document.failure !== null && document.saved !== '';
    if (!(isEdited(document) || removed) || (isSample && isBundled(document.path))) continue;
    if (!(await saveDocument(document))) return false;
  }
  if (!isSample) return true;
  const copy = await saveSample(target);
  if (copy === null) return false;
  await openCopy(copy);
  notify({ tone: 'success', message: `Now editing your copy, ${fileName(copy)}.` });
  return true;
}
