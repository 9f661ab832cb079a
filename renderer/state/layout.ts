import { create } from 'zustand';
import type { PanelId } from '../panels/index.ts';
import type { ViewId } from '../views/index.ts';

interface Layout {
  view: ViewId;
  panel: PanelId;
}

export const useLayout = create<Layout>(() => ({ view: 'timeline', panel: 'statistics' }));

export function showView(view: ViewId): void {
  useLayout.setState({ view });
}

export function showPanel(panel: PanelId): void {
  useLayout.setState({ panel });
}
