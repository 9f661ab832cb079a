import { useState, type ReactNode } from 'react';
import type { Missing } from '#core/base/errors.ts';
import { withOptionsFor } from '#core/workload/program/missing.ts';
import { Button } from '../../ui/components/button.tsx';
import { Field } from '../../ui/components/field.tsx';
import { Section } from '../../ui/components/layout.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import { GuessInput } from './guess-input.tsx';
import styles from './sidebar.module.css';

function hintOf({ kind, foundIn }: Missing): string {
  if (kind === 'header') return 'The nearest folder that has this header.';
  return foundIn ? `As ${foundIn} defines it.` : 'A guess: the host program would define it.';
}

/** The macros and the folders that a failed build lacks, each with a value to begin from. */
export function MissingFields(): ReactNode {
  const missing = useModel(() => app.workbench.state.failure?.remedy?.missing);
  const isBuilding = useModel(() => app.workbench.state.building);
  const [typed, setTyped] = useState<ReadonlyMap<string, string>>(new Map());
  if (!missing) return null;
  const chosen = missing.map((each) => ({ ...each, value: typed.get(each.name) || each.value }));
  function add(): void {
    const { options = '' } = app.workbench.state.form;
    app.workbench.updateForm({ options: withOptionsFor(options, chosen) });
  }
  return (
    <Section title="Missing from the build">
      {chosen.map((each) => (
        <Field key={each.name} label={each.name} hint={hintOf(each)}>
          {(control) => (
            <GuessInput
              {...control}
              guessed={!typed.get(each.name)}
              value={each.value}
              onChange={(text) => {
                // Drivers split their options at spaces.
                const value = each.kind === 'macro' ? text.replace(/\s/g, '') : text.trim();
                setTyped(new Map(typed).set(each.name, value));
              }}
              onKeyDown={({ key }) => key === 'Enter' && !isBuilding && add()}
            />
          )}
        </Field>
      ))}
      <Button variant="primary" className={styles.saveAs} disabled={isBuilding} onClick={add}>
        Add to the options
      </Button>
    </Section>
  );
}
