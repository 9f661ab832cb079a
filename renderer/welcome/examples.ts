import { useEffect, useState } from 'react';
import * as z from 'zod/mini';
import { whileBusy } from '../platform/activity.ts';
import { api, startup } from '../platform/api.ts';

const listing = z.array(
  z.object({
    file: z.string(),
    title: z.string(),
    sentence: z.string(),
    view: z.enum(['timeline', 'work-groups']),
  }),
);
export type Example = z.infer<typeof listing>[number];

async function readExamples(): Promise<Example[]> {
  const text = await api.readText({ path: `${startup.examplesFolder}/index.json` });
  return listing.parse(JSON.parse(text));
}

/** The recordings that came with this installation, which may be none. */
export function useExamples(): Example[] {
  const [examples, setExamples] = useState<Example[]>([]);
  useEffect(() => void whileBusy(readExamples().then(setExamples, () => setExamples([]))), []);
  return examples;
}
