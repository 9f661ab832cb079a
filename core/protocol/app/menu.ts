import * as z from 'zod';

export const menuItem = z.strictObject({
  id: z.string().max(100),
  title: z.string().max(200),
  menu: z.enum(['File', 'Run', 'View', 'Help']),
  /** Items of one section stay together, between separators. */
  section: z.string().max(100),
  key: z.string().max(40).optional(),
  enabled: z.boolean(),
});
export type MenuItem = z.infer<typeof menuItem>;
