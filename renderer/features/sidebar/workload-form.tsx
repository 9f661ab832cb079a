import { useMemo, useState, type CSSProperties, type ReactNode } from 'react';
import { fileName } from '#core/base/paths.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import { toFailure } from '#core/base/errors.ts';
import { FieldError } from '#core/workload/file/field-error.ts';
import { resolveParameters } from '#core/workload/file/parameters.ts';
import { SAMPLES } from '#core/workload/file/samples.ts';
import type { WorkloadDocument } from '#core/workload/file/schema.ts';
import { Field } from '../../ui/components/field.tsx';
import { Select } from '../../ui/components/inputs.tsx';
import { Section } from '../../ui/components/layout.tsx';
import { app } from '../../model/app.ts';
import { useModel, useModelParts } from '../../ui/host.ts';
import { GuessInput, sentenceOf } from './guess-input.tsx';
import { KernelLimitsList } from './kernel-limits.tsx';
import { RepeatField } from './repeat-field.tsx';
import styles from './sidebar.module.css';

const CHARACTER_WIDTH = 7;

export function WorkloadForm(): ReactNode {
  const document = useModel(() => app.workbench.state.workload?.document);
  const path = useModel(() => app.workbench.state.path ?? '');
  const sample = app.workbench.documents.isBundled(path)
    ? SAMPLES.find(({ file }) => fileName(file) === fileName(path))
    : undefined;
  const description = document?.description ?? sample?.sentence;
  const longestName = Math.max(
    0,
    ...Object.keys(document?.parameters ?? {}).map(({ length }) => length),
  );
  const labelColumn = { '--label-width': `clamp(58px, ${longestName * CHARACTER_WIDTH}px, 50%)` };
  return (
    <div style={labelColumn as CSSProperties}>
      <Section title="Workload">
        {description && <p className={styles.muted}>{description}</p>}
        {document && <Parameters document={document} />}
        <RepeatField />
      </Section>
      <Limits />
    </div>
  );
}

interface Evaluation {
  values?: Record<string, number>;
  fault?: { name: unknown; sentence?: string };
}

function evaluate(
  document: WorkloadDocument,
  device: DeviceInfo,
  given: Record<string, string>,
): Evaluation {
  try {
    return { values: resolveParameters(document, device, given).parameters };
  } catch (error) {
    const name = error instanceof FieldError ? error.path.at(-1) : undefined;
    return { fault: { name, sentence: sentenceOf(toFailure(error)) } };
  }
}

function Parameters({ document }: { document: WorkloadDocument }): ReactNode {
  const given = useModelParts(() => app.workbench.state.parameters);
  const device = useModel(() => app.devices.state.chosen);
  const { values, fault } = useMemo(
    () => (device ? evaluate(document, device, given) : {}),
    [document, device, given],
  );
  return Object.entries(document.parameters ?? {}).map(([name, written]) => {
    const typed = Object.hasOwn(given, name) ? given[name].trim() : '';
    const value = values?.[name];
    const text = typed || String(value ?? written);
    const needsWorkingOut = value !== undefined && String(value) !== text;
    return (
      <Field
        key={name}
        layout="row"
        label={<code title={name}>{name}</code>}
        hint={
          needsWorkingOut
            ? `= ${value.toLocaleString('en-US', { maximumSignificantDigits: 15 })}`
            : undefined
        }
        error={fault?.name === name ? fault.sentence : undefined}
      >
        {(control) => (
          <GuessInput
            {...control}
            title={`In the file: ${written}`}
            guessed={typed === ''}
            value={text}
            onChange={(text) => app.workbench.setParameter(name, text)}
          />
        )}
      </Field>
    );
  });
}

function Limits(): ReactNode {
  const programs = useModel(() => app.workbench.state.inspection?.programs) ?? [];
  const [chosen, setChosen] = useState('');
  const kernels = programs.flatMap((program) =>
    program.kernels.map((kernel) => {
      const { name } = kernel;
      const label = programs.length > 1 ? `${name} (${program.name})` : name;
      return { value: label, label, kernel };
    }),
  );
  const shown = kernels.find(({ value }) => value === chosen) ?? kernels.at(0);
  if (!shown) return null;
  return (
    <Section title="Kernel limits">
      <Field label="Kernel" layout="row">
        {(control) => (
          <Select {...control} value={shown.value} options={kernels} onChange={setChosen} />
        )}
      </Field>
      <KernelLimitsList kernel={shown.kernel} />
    </Section>
  );
}
