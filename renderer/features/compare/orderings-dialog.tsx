import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { toFailure } from '#core/base/errors.ts';
import { MAX_ORDERINGS, MAX_ROUNDS } from '#core/protocol/jobs/compare.ts';
import { orderingsFor, parseOrdering } from '#core/workload/ordering/index.ts';
import { formatCount } from '#core/base/units.ts';
import { Button } from '../../ui/components/button.tsx';
import { Dialog } from '../../ui/components/dialog.tsx';
import { Field } from '../../ui/components/field.tsx';
import { Checkbox, TextInput } from '../../ui/components/inputs.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import styles from './compare.module.css';

function problemOf(names: string[]): string | undefined {
  if (names.length < 2 || names.length > MAX_ORDERINGS)
    return `Name from 2 to ${MAX_ORDERINGS} orderings.`;
  try {
    names.forEach(parseOrdering);
    return undefined;
  } catch (error) {
    const { message, hint = '' } = toFailure(error);
    return `${message} ${hint}`;
  }
}

export function OrderingsDialog({ onClose }: { onClose(): void }): ReactNode {
  const draft = useModel(() => app.views.orderings.state);
  const names = draft.list
    .split(',')
    .map((name) => name.trim())
    .filter(Boolean);
  const rounds = draft.rounds.trim() === '' ? undefined : Number(draft.rounds);
  const listProblem = problemOf(names);
  const roundsFit =
    rounds === undefined || (Number.isInteger(rounds) && rounds >= 1 && rounds <= MAX_ROUNDS);
  const modifiers = (draft.pinned ? '+pinned' : '') + (draft.breadth ? '+breadth' : '');

  function start(): void {
    onClose();
    app.notices.attempt(app.measure.compare({ orderings: names, rounds }));
  }

  return (
    <Dialog
      open
      width={620}
      title="Compare orderings"
      onClose={onClose}
      actions={
        <Button
          type="submit"
          form="orderings"
          variant="primary"
          disabled={!!listProblem || !roundsFit}
        >
          Compare
        </Button>
      }
    >
      <form id="orderings" className={styles.form} action={start}>
        <Field
          label="Orderings"
          error={listProblem}
          hint="The first is the baseline. Name one twice to see how large the noise is."
        >
          {(control) => (
            <TextInput
              {...control}
              mono
              value={draft.list}
              onChange={(list) => app.views.orderings.change({ list })}
            />
          )}
        </Field>
        <div className={styles.modifiers}>
          Add an ordering with
          <Checkbox
            label="pinned host memory"
            checked={draft.pinned}
            onChange={(pinned) => app.views.orderings.change({ pinned })}
          />
          <Checkbox
            label="commands issued level by level"
            checked={draft.breadth}
            onChange={(breadth) => app.views.orderings.change({ breadth })}
          />
        </div>
        <div className={styles.choices}>
          {orderingsFor(app.workbench.api).flatMap(({ name, takesCount, summary }) => {
            const added = name + (takesCount ? ':3' : '') + modifiers;
            return [
              <Button
                key={name}
                icon={Plus}
                onClick={() => app.views.orderings.change({ list: [...names, added].join(', ') })}
              >
                {added}
              </Button>,
              <span key={summary}>{summary}</span>,
            ];
          })}
        </div>
        <Field
          label="Rounds"
          layout="inline"
          error={
            roundsFit ? undefined : `Give a whole number from 1 to ${formatCount(MAX_ROUNDS)}.`
          }
        >
          {(control) => (
            <TextInput
              {...control}
              placeholder="20"
              inputMode="numeric"
              value={draft.rounds}
              onChange={(text) => app.views.orderings.change({ rounds: text })}
            />
          )}
        </Field>
      </form>
    </Dialog>
  );
}
