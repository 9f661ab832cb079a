import { reportError } from '../base/notices.ts';
import { api } from '../../platform/api.ts';

interface UnsavedEdits {
  fileNames: string[];
  /** False if the user cancelled. */
  save(): Promise<boolean>;
  /** Forgets whatever would bring the edits back, such as a stored draft. */
  discard?(): void;
}

let unsaved: UnsavedEdits = { fileNames: [], save: () => Promise.resolve(true) };

/** The editor calls this when its edits change, so that closing the window asks first. */
export function setUnsavedEdits(edits: UnsavedEdits): void {
  const changed = edits.fileNames.join('\n') !== unsaved.fileNames.join('\n');
  unsaved = edits;
  if (changed) api.setUnsavedFiles(edits.fileNames).catch(reportError);
}

/** Acts on the user's answer. True once the edits are out of the way. */
export async function settleEdits(answer: 'save' | 'discard' | 'cancel'): Promise<boolean> {
  if (answer === 'save') return unsaved.save();
  if (answer === 'discard') unsaved.discard?.();
  return answer === 'discard';
}

/** Asks the user if need be. True once the edits are out of the way. */
export async function confirmLeavingEdits(): Promise<boolean> {
  if (unsaved.fileNames.length === 0) return true;
  return settleEdits(await api.askAboutUnsavedFiles(unsaved.fileNames));
}
