import { ChevronDown, ChevronUp } from 'lucide-react';
import { useEffect, useMemo, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { countOf, formatCount } from '#core/base/units.ts';
import type { Step } from '#core/timeline/neighbours.ts';
import type { SearchResult } from '#core/timeline/search.ts';
import { firstFrom } from '#core/base/sorted-rows.ts';
import type { Trace } from '#core/trace/model.ts';
import { IconButton } from '../../ui/components/button.tsx';
import { SearchInput } from '../../ui/components/inputs.tsx';
import type { Selection } from '../../ui/timeline/scene/selection.ts';
import type { Viewport } from '../../ui/timeline/scene/viewport.ts';
import { useKeyActions } from '../../ui/timeline/keys.ts';
import { app } from '../../model/app.ts';
import { useModel, useAnswer } from '../../ui/host.ts';
import styles from './view.module.css';

/** Matches are numbered commands first, then calls. -1 if the selection is none of them. */
function positionOf({ commands, calls }: SearchResult, selection: Selection | null): number {
  if (selection?.kind === 'command') return commands.indexOf(selection.row);
  const at = selection?.kind === 'call' ? calls.indexOf(selection.call) : -1;
  return at < 0 ? at : commands.length + at;
}

function matchAt({ commands, calls }: SearchResult, at: number): Selection {
  return at < commands.length
    ? { kind: 'command', row: commands[at] }
    : { kind: 'call', call: calls[at - commands.length] };
}

interface Search {
  /** Null while there is no query, or no answer yet. */
  matches: SearchResult | null;
  pending: boolean;
}

export function useSearch(trace: Trace): Search {
  const query = useModel(() => app.views.timeline.state.query.trim());
  const question = useMemo(() => (query === '' ? null : { trace, query }), [trace, query]);
  const { input, last } = useAnswer('search', question);
  // While a run grows, the matches in its last snapshot stand in for a moment.
  const stillFits =
    last !== null &&
    last.input.trace.commands.count <= trace.commands.count &&
    last.input.trace.hostCalls.count <= trace.hostCalls.count;
  return { matches: (stillFits && last.answer) || null, pending: query !== '' && !input };
}

interface SearchBoxProps extends Search {
  trace: Trace;
  viewport: Viewport;
}

export function SearchBox({ trace, viewport, matches, pending }: SearchBoxProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const query = useModel(() => app.views.timeline.state.query);
  const selection = useModel(() => app.run?.state.selection ?? null);
  const count = matches ? matches.commands.length + matches.calls.length : 0;
  const position = useMemo(
    () => (matches ? positionOf(matches, selection) : -1),
    [matches, selection],
  );

  // Enter may come before the worker's answer, and must then wait for it.
  const [wanted, setWanted] = useState<Step | null>(null);
  useEffect(() => {
    if (wanted === null || pending) return;
    setWanted(null);
    if (!matches || count === 0) return;
    const { start } = viewport.getState().range;
    const firstInSight =
      matches.commands.length > 0
        ? firstFrom(matches.commands, trace.commands.start, start)
        : firstFrom(matches.calls, trace.hostCalls.start, start);
    const next = position >= 0 ? position + wanted : firstInSight + Math.min(0, wanted);
    app.run?.selectInView(matchAt(matches, (next + count) % count));
    app.layout.preferPanel('selection');
  }, [wanted, pending, matches, count, position, trace, viewport]);

  const hasQuery = query !== '';
  useKeyActions(
    useMemo(
      () => ({
        'search.focus'() {
          input.current?.focus();
          input.current?.select();
        },
        ...(hasQuery && {
          'search.next': () => setWanted(1),
          'search.previous': () => setWanted(-1),
        }),
      }),
      [hasQuery],
    ),
  );

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>): void {
    if (event.key === 'Enter' && !event.ctrlKey && !event.metaKey)
      setWanted(event.shiftKey ? -1 : 1);
    if (event.key !== 'Escape') return;
    app.views.timeline.change({ query: '' });
    event.currentTarget.blur();
  }

  const found =
    position >= 0
      ? `${formatCount(position + 1)} of ${formatCount(count)}`
      : countOf(count, 'match', 'matches');
  return (
    <div role="search" className={styles.search}>
      <span role="status">{matches ? found : pending && 'Searching…'}</span>
      <SearchInput
        ref={input}
        aria-label="Search commands and calls"
        title="A part of a name, a type such as kernel, a status such as failed, or an id such as #12"
        placeholder="Search"
        value={query}
        onChange={(query) => app.views.timeline.change({ query })}
        onKeyDown={onKeyDown}
      />
      {hasQuery && (
        <>
          <IconButton
            icon={ChevronUp}
            label="Previous match"
            disabled={count === 0}
            onClick={() => setWanted(-1)}
          />
          <IconButton
            icon={ChevronDown}
            label="Next match"
            disabled={count === 0}
            onClick={() => setWanted(1)}
          />
        </>
      )}
    </div>
  );
}
