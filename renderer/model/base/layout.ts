import * as z from 'zod/mini';
import type { Settings } from './settings.ts';
import { Store, type Changes } from './store.ts';

/** The tabs of the main area, and those below it. */
export const VIEWS = [
  { id: 'timeline', title: 'Timeline' },
  { id: 'compare', title: 'Compare' },
  { id: 'kernel', title: 'Kernel' },
  { id: 'work-groups', title: 'Work-groups' },
  { id: 'tuning', title: 'Tuning' },
  { id: 'bandwidth', title: 'Bandwidth' },
  { id: 'source', title: 'Source' },
  { id: 'devices', title: 'Devices' },
] as const;
export const PANELS = [
  { id: 'selection', title: 'Selection' },
  { id: 'statistics', title: 'Statistics' },
  { id: 'findings', title: 'Findings' },
  { id: 'output', title: 'Output' },
  { id: 'program', title: 'Program' },
] as const;
export type ViewId = (typeof VIEWS)[number]['id'];
export type PanelId = (typeof PANELS)[number]['id'];
export type DialogId = 'keys' | 'record' | 'machine';

const rememberedLayout = z.object({
  sidebarWidth: z.number(),
  /** Null until the user drags it: the panel then takes a share of the window. */
  panelHeight: z.nullable(z.number()),
  sidebarOpen: z.boolean(),
  /** The views in which the panel is open. Most need all the height that they can get. */
  panelOpenIn: z.array(z.string()),
});
type Sizes = z.infer<typeof rememberedLayout>;

interface LayoutState extends Sizes {
  /** The first screen stands in place of the sidebar, the views and the panels. */
  welcome: boolean;
  view: ViewId;
  panel: PanelId;
  dialog: DialogId | null;
  /** The Bandwidth view's page. Null until the user chooses. */
  bandwidthOf: 'trace' | 'device' | null;
}

export class Layout extends Store<LayoutState> {
  constructor(
    changes: Changes,
    private readonly settings: Settings,
  ) {
    super(changes, {
      welcome: true,
      view: 'timeline',
      panel: 'statistics',
      dialog: null,
      bandwidthOf: null,
      sidebarWidth: 272,
      panelHeight: null,
      sidebarOpen: true,
      panelOpenIn: ['timeline'],
      ...settings.read('layout', rememberedLayout),
    });
  }

  get isPanelOpen(): boolean {
    return this.state.panelOpenIn.includes(this.state.view);
  }

  resize(change: Partial<Sizes>): void {
    this.set(change);
    this.settings.write('layout', rememberedLayout.parse(this.state));
  }

  showWelcome(): void {
    this.set({ welcome: true });
  }

  showView(view: ViewId): void {
    this.set({ view, welcome: false });
  }

  showBandwidthOf(bandwidthOf: 'trace' | 'device'): void {
    this.set({ bandwidthOf, view: 'bandwidth', welcome: false });
  }

  showDialog(dialog: DialogId | null): void {
    this.set({ dialog });
  }

  setPanelOpen(open: boolean): void {
    const { view, panelOpenIn } = this.state;
    const others = panelOpenIn.filter((id) => id !== view);
    if (open !== this.isPanelOpen) this.resize({ panelOpenIn: open ? [...others, view] : others });
  }

  /** Turns to a panel, but leaves a hidden one hidden. */
  preferPanel(panel: PanelId): void {
    this.set({ panel });
  }

  showPanel(panel: PanelId): void {
    this.preferPanel(panel);
    this.setPanelOpen(true);
  }
}
