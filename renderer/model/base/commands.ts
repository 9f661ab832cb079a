import type { MenuItem } from '#core/protocol/app/menu.ts';
import type { Notices } from './notices.ts';
import { Store, type Changes } from './store.ts';

export interface Command {
  id: string;
  title: string;
  /** Its heading in the key list, and its group in the menu. */
  section: string;
  menu?: MenuItem['menu'];
  /**
   * Such as `Mod+Enter`, `Shift+Enter`, `W` or `[`; Mod is Ctrl, or Command on macOS. Keys without
   * Mod rest while the user types. Of two enabled commands with one key, the later registered runs.
   */
  keys?: readonly string[];
  /** The same with the mouse, for the key list: `Shift+drag`. */
  gestures?: readonly string[];
  enabled?(): boolean;
  /** Absent where a view offers the action, or where the entry only documents a key or a gesture. */
  run?: () => unknown;
}

type Actions = Partial<Record<string, () => unknown>>;

/** The one list of commands, from which the native menu, the keys and the key list are made. */
export class Commands extends Store<{ all: Command[]; offered: Actions[] }> {
  constructor(
    changes: Changes,
    private readonly notices: Notices,
  ) {
    super(changes, { all: [], offered: [] });
  }

  /** Returns the function that removes them again. */
  register(added: Command[]): () => void {
    this.set({ all: [...this.state.all, ...added] });
    return () => this.set({ all: this.state.all.filter((command) => !added.includes(command)) });
  }

  /** Gives registered commands their effect, until the returned function is called. */
  offer(actions: Actions): () => void {
    this.set({ offered: [...this.state.offered, actions] });
    return () => this.set({ offered: this.state.offered.filter((other) => other !== actions) });
  }

  actionOf(command: Command): Command['run'] {
    if (command.enabled?.() === false) return undefined;
    return command.run ?? this.state.offered.findLast((offer) => offer[command.id])?.[command.id];
  }

  run(id: string): void {
    const command = this.state.all.findLast((each) => each.id === id && this.actionOf(each));
    if (command) this.notices.attempt((async () => this.actionOf(command)?.())());
  }
}
