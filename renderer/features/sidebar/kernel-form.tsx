import { Workflow } from 'lucide-react';
import { type ReactNode } from 'react';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import type { ProgramInfo } from '#core/workload/program/model.ts';
import { rangeProblem } from '#core/workload/program/range-rules.ts';
import { isCudaFile } from '#core/base/file-kinds.ts';
import { countOf } from '#core/base/units.ts';
import type { NDRange } from '#core/trace/model.ts';
import { parseLocal, type FilledField, type FilledForm } from '#core/workload/form/fill.ts';
import { parseRange, productOf } from '#core/workload/file/sizes.ts';
import { Button } from '../../ui/components/button.tsx';
import { Field } from '../../ui/components/field.tsx';
import { Select, TextInput } from '../../ui/components/inputs.tsx';
import { Section } from '../../ui/components/layout.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import { ArgumentField } from './argument-field.tsx';
import { GuessInput, sentenceOf } from './guess-input.tsx';
import { InstanceField } from './instance-field.tsx';
import { KernelLimitsList } from './kernel-limits.tsx';
import { MissingFields } from './missing-fields.tsx';
import { RepeatField } from './repeat-field.tsx';
import { useFilledForm } from './use-filled-form.ts';
import styles from './sidebar.module.css';

/** One launch of one kernel of a program. */
export function KernelForm({ path }: { path: string }): ReactNode {
  const form = useModel(() => app.workbench.state.form);
  const program = useModel(() => app.workbench.state.inspection?.programs.at(0));
  const device = useModel(() => app.devices.state.chosen);
  const filled = useFilledForm(path);
  const isCuda = isCudaFile(path);

  return (
    <>
      <MissingFields />
      <Section title="Launch">
        {program?.kernels.length === 0 && (
          <p className={styles.muted}>
            This program has no kernel. Mark a function{' '}
            <code>{isCuda ? '__global__' : 'kernel void'}</code> in Source.
          </p>
        )}
        {filled && program && device && (
          <LaunchFields filled={filled} program={program} device={device} />
        )}
        {isCuda && <InstanceField key={path} path={path} />}
        <Field label="Options" layout="row">
          {(control) => (
            <TextInput
              {...control}
              mono
              title={`Build options, such as -DTILE=16 or ${isCuda ? '--use_fast_math' : '-cl-std=CL2.0'}`}
              placeholder="none"
              value={form.options ?? ''}
              onChange={(options) => app.workbench.updateForm({ options })}
            />
          )}
        </Field>
        <RepeatField />
      </Section>
      {filled && (
        <>
          <Section title="Arguments">
            {filled.doubt && <p className={styles.doubt}>{filled.doubt}</p>}
            {filled.args.length === 0 && <p className={styles.muted}>This kernel takes none.</p>}
            {filled.args.map((argument) => (
              <ArgumentField
                key={`${filled.kernel.name} ${argument.info.name}`}
                argument={argument}
              />
            ))}
          </Section>
          <Section title="Kernel limits">
            <KernelLimitsList kernel={filled.kernel} />
            <Button
              icon={Workflow}
              className={styles.saveAs}
              title="Write this launch as a file, to which more steps can be added"
              onClick={() => app.notices.attempt(app.workbench.saveAsWorkload(filled))}
            >
              Save as workload…
            </Button>
          </Section>
        </>
      )}
    </>
  );
}

function rangeOf({ grid, global, local, offset }: FilledForm): NDRange | null {
  if (grid.error || global.error || local.error || offset.error) return null;
  return {
    global: parseRange(global.text),
    local: parseLocal(local.text),
    offset: offset.text ? parseRange(offset.text, 0) : undefined,
  };
}

function describeRange({ global, local }: NDRange, isCuda?: boolean): string {
  const items = countOf(productOf(global), isCuda ? 'thread' : 'work-item');
  if (!local) return items;
  const groups = productOf(global.map((size, axis) => Math.ceil(size / local[axis])));
  return `${items} in ${countOf(groups, isCuda ? 'block' : 'group')}`;
}

function LaunchFields(props: {
  filled: FilledForm;
  program: ProgramInfo;
  device: DeviceInfo;
}): ReactNode {
  const { filled, program, device } = props;
  const range = rangeOf(filled);
  const limits = { kernel: filled.kernel.limits, device, nonUniform: program.nonUniformWorkGroups };
  const problem = range && rangeProblem(range, limits);
  const hint = range && !problem ? describeRange(range, filled.kernel.isCuda) : undefined;
  const blamesOffset = range && problem && !rangeProblem({ ...range, offset: undefined }, limits);
  return (
    <>
      <Field label="Kernel" layout="row">
        {(control) => (
          <Select
            {...control}
            value={filled.kernel.name}
            options={program.kernels.map(({ name }) => ({ value: name, label: name }))}
            onChange={(name) => app.workbench.chooseKernel(name)}
          />
        )}
      </Field>
      {filled.kernel.isCuda ? (
        <>
          <RangeField name="grid" label="Grid" field={filled.grid} />
          <RangeField
            name="local"
            label="Block"
            field={filled.local}
            problem={sentenceOf(problem)}
            hint={hint}
          />
        </>
      ) : (
        <>
          <RangeField name="global" label="Global" field={filled.global} />
          <RangeField
            name="local"
            label="Local"
            field={filled.local}
            placeholder="the driver’s choice"
            problem={blamesOffset ? undefined : sentenceOf(problem)}
          />
          <RangeField
            name="offset"
            label="Offset"
            field={filled.offset}
            placeholder="none"
            problem={blamesOffset ? sentenceOf(problem) : undefined}
            hint={hint}
          />
        </>
      )}
    </>
  );
}

interface RangeFieldProps {
  name: keyof NDRange | 'grid';
  label: string;
  field: FilledField;
  placeholder?: string;
  problem?: string;
  hint?: string;
}

function RangeField({
  name,
  label,
  field,
  placeholder,
  problem,
  hint,
}: RangeFieldProps): ReactNode {
  return (
    <Field label={label} layout="row" hint={hint} error={sentenceOf(field.error) ?? problem}>
      {(control) => (
        <span className={styles.marked}>
          <GuessInput
            {...control}
            title={`One to three sizes: 4M, 1024x768 or 64,64,64, which may use macros, as in 4M/WPT${label === 'Local' ? '; or “driver” to let it choose' : ''}`}
            placeholder={placeholder}
            guessed={field.guessed}
            value={field.written ?? field.text}
            onChange={(text) =>
              app.workbench.updateForm({ [name]: text, ...(name === 'grid' && { global: '' }) })
            }
          />
          {field.guessed && field.text && <span className={styles.mark}>guess</span>}
        </span>
      )}
    </Field>
  );
}
