/** The one signal that any change of the model gives. A reader tells for itself what changed. */
export class Changes {
  private readonly listeners = new Set<() => void>();

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  /** Calls the listener whenever one of the values has become another. */
  watch(read: () => unknown[], listener: () => void): () => void {
    let known = read();
    return this.subscribe(() => {
      const now = read();
      if (now.length === known.length && now.every((value, at) => value === known[at])) return;
      known = now;
      listener();
    });
  }

  announce(): void {
    for (const listener of this.listeners) listener();
  }
}

/** State that anyone may read, and only its owner's methods replace. */
export class Store<State extends object> {
  #state: State;

  constructor(
    private readonly changes: Changes,
    initial: State,
  ) {
    this.#state = initial;
  }

  get state(): Readonly<State> {
    return this.#state;
  }

  protected set(change: Partial<State>, { quietly = false } = {}): void {
    this.#state = { ...this.#state, ...change };
    if (!quietly) this.changes.announce();
  }
}

/** What the user has set in a view, which has no rules and outlives the view's components. */
export class Options<State extends object> extends Store<State> {
  change(change: Partial<State>): void {
    this.set(change);
  }
}
