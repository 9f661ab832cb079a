import { Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { extensionsOf } from '#core/base/file-kinds.ts';
import { fileName } from '#core/base/paths.ts';
import { CHANNEL_ORDERS, CHANNEL_TYPES } from '#core/workload/plan/images.ts';
import type { ArgumentInfo } from '#core/workload/program/model.ts';
import {
  ARGUMENT_SYNTAX,
  CONTENTS_KEYWORDS,
  fileContentsIn,
} from '#core/workload/form/argument-syntax.ts';
import type { FilledArgument } from '#core/workload/form/fill.ts';
import { samplerSchema } from '#core/workload/file/schema.ts';
import { Button, IconButton } from '../../ui/components/button.tsx';
import { Field, type ControlProps } from '../../ui/components/field.tsx';
import { Checkbox, Select, type Option } from '../../ui/components/inputs.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import { GuessInput, sentenceOf } from './guess-input.tsx';
import {
  isArchive,
  joinMemoryText,
  kindOfContents,
  splitMemoryText,
  type ContentsKind,
  type MemoryText,
} from './memory-text.ts';
import styles from './sidebar.module.css';

function optionsOf<Value extends string>(values: readonly Value[]): Option<Value>[] {
  return values.map((value) => ({ value, label: value }));
}

const CONTENTS: Option<ContentsKind>[] = [
  ...optionsOf(CONTENTS_KEYWORDS),
  { value: 'range', label: 'range' },
  { value: 'list', label: 'list' },
  { value: 'file', label: 'file…' },
];

function signatureOf({ kind, typeName, addressSpace, access }: ArgumentInfo): string {
  if (kind === 'local') return `local ${typeName}*`;
  if (kind !== 'buffer') return typeName;
  const qualifier = addressSpace === 'constant' ? 'constant ' : access === 'read' ? 'const ' : '';
  return `${qualifier}${typeName}*`;
}

interface EditorProps {
  argument: FilledArgument;
  /** As the user left it. Empty while all of it is guessed. */
  typed: string;
  control: ControlProps;
  onChange(text: string): void;
}

export function ArgumentField({ argument }: { argument: FilledArgument }): ReactNode {
  const { info, guessed, error } = argument;
  const typed = useModel(() => {
    const { args = {} } = app.workbench.state.form;
    return Object.hasOwn(args, info.name) ? args[info.name] : '';
  });
  function onChange(text: string) {
    app.workbench.setArgument(info.name, text);
  }
  const Editor = EDITORS[info.kind];
  return (
    <div role="group" aria-label={`Argument ${info.name}`} className={styles.argument}>
      <Field label={<code className={styles.name}>{info.name}</code>} error={sentenceOf(error)}>
        {(control) => (
          <Editor argument={argument} typed={typed} control={control} onChange={onChange} />
        )}
      </Field>
      <div className={styles.signature}>
        <code title={signatureOf(info)}>{signatureOf(info)}</code>
        {typed ? (
          <IconButton
            icon={Undo2}
            label={`Guess ${info.name} again`}
            onClick={() => onChange('')}
          />
        ) : (
          guessed && <span className={styles.mark}>guess</span>
        )}
      </div>
    </div>
  );
}

function TextEditor({
  argument: { info, text, written, guessed },
  control,
  onChange,
}: EditorProps): ReactNode {
  const isQueue = info.kind === 'queue';
  return (
    <GuessInput
      {...control}
      title={ARGUMENT_SYNTAX[info.kind]}
      disabled={isQueue}
      placeholder={isQueue ? 'the device’s queue' : undefined}
      guessed={guessed}
      value={written ?? text}
      onChange={onChange}
    />
  );
}

const DATA_FILTERS = [
  { name: 'Arrays, tables and pictures', extensions: [...extensionsOf('data', 'text'), 'bin'] },
  { name: 'All files', extensions: ['*'] },
];
const FIRST_VALUES: Partial<Record<ContentsKind, string>> = {
  range: 'random(0,100)',
  list: '[1,2,3]',
};

function MemoryEditor({ argument, typed, control, onChange }: EditorProps): ReactNode {
  const { name, kind } = argument.info;
  const split = (text: string) => splitMemoryText(text, kind === 'image');
  // Half-typed text may read as something else, so the controls hold still until the box is left.
  const [held, setHeld] = useState<{ parts: MemoryText; kind: ContentsKind } | null>(null);
  const filled = split(argument.text);
  const shown = held?.parts ?? { ...filled, size: split(typed).size };
  const contentsKind = held?.kind ?? kindOfContents(shown);
  const file = contentsKind === 'file' ? fileContentsIn(shown.contents) : null;
  const change = (part: Partial<MemoryText>) => onChange(joinMemoryText({ ...shown, ...part }));

  function typing(part: (text: string) => Partial<MemoryText>) {
    return {
      onChange(text: string) {
        setHeld({ parts: { ...shown, ...part(text) }, kind: contentsKind });
        change(part(text));
      },
      onBlur: () => setHeld(null),
    };
  }

  async function chooseFile() {
    const title = 'Choose a data file';
    const [path] = await app.api.chooseFiles({ title, filters: DATA_FILTERS });
    if (path) change({ contents: `@${path}` });
  }

  function chooseContents(chosen: ContentsKind) {
    setHeld(null);
    if (chosen === 'file') return app.notices.attempt(chooseFile());
    if (chosen === 'null') return onChange('null');
    const size = contentsKind === 'null' ? '' : shown.size;
    change({ size, contents: FIRST_VALUES[chosen] ?? chosen });
  }

  return (
    <div className={styles.parts}>
      {file ? (
        <Button
          {...control}
          className={styles.file}
          title={file.file}
          onClick={() => chooseContents('file')}
        >
          <span>{fileName(file.file)}</span>
        </Button>
      ) : (
        <GuessInput
          {...control}
          title={
            kind === 'image'
              ? 'In pixels: 1920x1080'
              : 'In elements: 1000, 1e6, 4M, or with macros, TILE*TILE'
          }
          guessed={shown.size === ''}
          value={shown.size || filled.size}
          {...typing((size) => ({ size }))}
        />
      )}
      <Select
        aria-label={`Contents of ${name}`}
        value={contentsKind}
        options={kind === 'image' ? CONTENTS : [...CONTENTS, { value: 'null', label: 'null' }]}
        onChange={chooseContents}
      />
      {(contentsKind === 'range' || contentsKind === 'list') && (
        <GuessInput
          aria-label={`Values of ${name}`}
          title="random(MIN,MAX), random(MIN,MAX,SEED), or a list that is repeated to fill it"
          placeholder="zeros"
          className={styles.wide}
          guessed={typed === ''}
          value={shown.contents}
          {...typing((contents) => ({ contents: contents || 'zeros' }))}
        />
      )}
      {file && isArchive(file.file) && (
        <GuessInput
          aria-label={`Array of ${name}`}
          placeholder="the array’s name, if there are several"
          className={styles.wide}
          guessed={false}
          value={file.array ?? ''}
          {...typing((array) => ({ contents: `@${file.file}${array && ':'}${array}` }))}
        />
      )}
      {kind === 'image' && (
        <>
          <Select
            aria-label={`Channel type of ${name}`}
            value={shown.channelType}
            options={[
              { value: '', label: 'default type' },
              ...optionsOf([...CHANNEL_TYPES.keys()]),
            ]}
            onChange={(channelType) => change({ channelType })}
          />
          <Select
            aria-label={`Channel order of ${name}`}
            value={shown.order}
            options={[{ value: '', label: 'default' }, ...optionsOf([...CHANNEL_ORDERS.keys()])]}
            onChange={(order) => change({ order })}
          />
        </>
      )}
    </div>
  );
}

const FILTERS: string[] = samplerSchema.shape.filter.unwrap().options;
const ADDRESSING: string[] = samplerSchema.shape.addressing.unwrap().options;

function SamplerEditor({ argument: { info, text }, control, onChange }: EditorProps): ReactNode {
  const words = text.split(',');
  const sampler = samplerSchema.parse({
    filter: words.find((word) => FILTERS.includes(word)),
    addressing: words.find((word) => ADDRESSING.includes(word)),
    normalized: words.includes('normalized'),
  });
  function change(part: { filter?: string; addressing?: string; normalized?: boolean }) {
    const { filter, addressing, normalized } = { ...sampler, ...part };
    onChange([filter, addressing, ...(normalized ? ['normalized'] : [])].join(','));
  }
  return (
    <div className={styles.parts}>
      <Select
        {...control}
        value={sampler.addressing}
        options={optionsOf(ADDRESSING)}
        onChange={(addressing) => change({ addressing })}
      />
      <Select
        aria-label={`Filter of ${info.name}`}
        value={sampler.filter}
        options={optionsOf(FILTERS)}
        onChange={(filter) => change({ filter })}
      />
      <Checkbox
        label="Normalized coordinates"
        checked={sampler.normalized}
        onChange={(normalized) => change({ normalized })}
      />
    </div>
  );
}

const EDITORS: Record<ArgumentInfo['kind'], (props: EditorProps) => ReactNode> = {
  value: TextEditor,
  local: TextEditor,
  queue: TextEditor,
  unknown: TextEditor,
  buffer: MemoryEditor,
  image: MemoryEditor,
  sampler: SamplerEditor,
};
