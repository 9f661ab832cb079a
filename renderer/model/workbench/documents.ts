/** The texts of the open target: what is on disk, what the user has typed, and how they differ. */
import * as z from 'zod/mini';
import { create } from 'zustand';
import { toFailure, type Failure } from '#core/base/errors.ts';
import { whileBusy } from '../../platform/busy.ts';
import { api } from '../../platform/api.ts';
import { watchFile } from './files.ts';
import { readSetting, writeSetting } from '../base/settings.ts';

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

export const useDocuments = create<{ documents: Document[] }>(() => ({ documents: [] }));

/** Unsaved texts by path, each with the text that it began from. They outlive a crash. */
const draftsSchema = z.record(z.string(), z.object({ text: z.string(), saved: z.string() }));
const drafts = new Map(Object.entries(readSetting('drafts', draftsSchema) ?? {}));
const watches = new Map<string, () => void>();

export function isEdited({ text, saved }: Pick<Document, 'text' | 'saved'>): boolean {
  return text !== saved;
}

export function findDocument(path: string | null): Document | undefined {
  return useDocuments.getState().documents.find((document) => document.path === path);
}

/** The files with unsaved edits from before a crash, which have not been opened since. */
export function recoveredDrafts(): string[] {
  return [...drafts.keys()].filter((path) => !watches.has(path));
}

function setDraft(path: string, document: Document | null): void {
  if (document && isEdited(document))
    drafts.set(path, { text: document.text, saved: document.saved });
  else if (!drafts.delete(path)) return;
  writeSetting('drafts', Object.fromEntries(drafts));
}

function store(document: Document): void {
  useDocuments.setState(({ documents }) => ({
    documents: findDocument(document.path)
      ? documents.map((old) => (old.path === document.path ? document : old))
      : [...documents, document],
  }));
  setDraft(document.path, document);
}

export function changeDocument(path: string, change: Partial<Document>): void {
  const document = findDocument(path);
  if (!document) return;
  const changed = { ...document, ...change };
  store({ ...changed, conflict: changed.conflict && isEdited(changed) });
}

export function revertDocument(path: string): void {
  const document = findDocument(path);
  if (document) changeDocument(path, { text: document.saved });
}

async function read(path: string): Promise<void> {
  const onDisk = await api.readText({ path }).catch(toFailure);
  if (!watches.has(path)) return;
  const known = {
    path,
    text: '',
    saved: '',
    conflict: false,
    ...drafts.get(path),
    ...findDocument(path),
  };
  if (typeof onDisk !== 'string') return store({ ...known, failure: onDisk });
  const text = isEdited(known) ? known.text : onDisk;
  const conflict = text !== onDisk && (known.conflict || onDisk !== known.saved);
  store({ path, text, saved: onDisk, conflict, failure: null });
}

/** Reads the file, and follows its changes until it is closed. */
export async function openDocument(path: string): Promise<void> {
  if (watches.has(path)) return;
  watches.set(
    path,
    watchFile(path, () => void whileBusy(read(path))),
  );
  await whileBusy(read(path));
}

/** Drops its unsaved edits too, so ask first. */
export function closeDocument(path: string): void {
  watches.get(path)?.();
  watches.delete(path);
  setDraft(path, null);
  useDocuments.setState(({ documents }) => ({
    documents: documents.filter((document) => document.path !== path),
  }));
}

export function closeDocuments(): void {
  for (const path of [...watches.keys()]) closeDocument(path);
}
