import * as z from 'zod/mini';
import { create } from 'zustand';
import type { PanelId } from '../../shell/panels.ts';
import type { ViewId } from '../../shell/views.ts';
import { readSetting, writeSetting } from './settings.ts';

const rememberedLayout = z.object({
  sidebarWidth: z.number(),
  /** Null until the user drags it: the panel then takes a share of the window. */
  panelHeight: z.nullable(z.number()),
  sidebarOpen: z.boolean(),
  /** The views in which the panel is open. Most need all the height that they can get. */
  panelOpenIn: z.array(z.string()),
});

interface Layout extends z.infer<typeof rememberedLayout> {
  /** The first screen stands in place of the sidebar, the views and the panels. */
  welcome: boolean;
  view: ViewId;
  panel: PanelId;
}

export const useLayout = create<Layout>(() => ({
  welcome: true,
  view: 'timeline',
  panel: 'statistics',
  sidebarWidth: 272,
  panelHeight: null,
  sidebarOpen: true,
  panelOpenIn: ['timeline'],
  ...readSetting('layout', rememberedLayout),
}));

export function changeLayout(change: Partial<Layout>): void {
  useLayout.setState(change);
  writeSetting('layout', rememberedLayout.parse(useLayout.getState()));
}

export function showWelcome(): void {
  useLayout.setState({ welcome: true });
}

export function showView(view: ViewId): void {
  useLayout.setState({ view, welcome: false });
}

export function isPanelOpen({ view, panelOpenIn } = useLayout.getState()): boolean {
  return panelOpenIn.includes(view);
}

export function setPanelOpen(open: boolean): void {
  const { view, panelOpenIn } = useLayout.getState();
  const others = panelOpenIn.filter((id) => id !== view);
  if (open !== isPanelOpen()) changeLayout({ panelOpenIn: open ? [...others, view] : others });
}

export function showPanel(panel: PanelId): void {
  useLayout.setState({ panel });
  setPanelOpen(true);
}
