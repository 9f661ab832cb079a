import { create } from 'zustand';
import { startup } from '../../platform/api.ts';

/** Newest first. */
export const useRecentFiles = create<{ paths: string[] }>(() => ({ paths: startup.recentFiles }));
