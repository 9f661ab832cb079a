import { reportError } from '../state/notices.ts';
import { api } from './api.ts';

interface UnsavedEdits {
  fileNames: string[];
  /** False if the user cancelled. */
  save(): Promise<boolean>;
}

let unsaved: UnsavedEdits = { fileNames: [], save: () => Promise.resolve(true) };

/** The editor calls this when its edits change, so that closing the window asks first. */
export function setUnsavedEdits(edits: UnsavedEdits): void {
  const changed = edits.fileNames.join('\n') !== unsaved.fileNames.join('\n');
  unsaved = edits;
  if (changed) api.setUnsavedFiles(edits.fileNames).catch(reportError);
}

export function saveUnsavedEdits(): Promise<boolean> {
  return unsaved.save();
}

/** Asks the user if need be. True once the edits may be dropped. */
export async function confirmLeavingEdits(): Promise<boolean> {
  if (unsaved.fileNames.length === 0) return true;
  const answer = await api.askAboutUnsavedFiles(unsaved.fileNames);
  return answer === 'save' ? unsaved.save() : answer === 'discard';
}
