import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { fileName } from '#core/base/paths.ts';
import type { Diagnostic, Failure } from '#core/base/errors.ts';
import { countOf, formatBytes, formatDuration } from '#core/base/units.ts';
import { Button } from '../../ui/components/button.tsx';
import { Spinner } from '../../ui/components/progress.tsx';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';
import styles from './source-view.module.css';

const ICONS = { error: CircleAlert, warning: TriangleAlert, note: Info };
const MOST_LISTED = 100;

export function useDiagnostics(): Diagnostic[] {
  const failure = useModel(() => app.workbench.state.failure);
  const inspection = useModel(() => app.workbench.state.inspection);
  return useMemo(() => {
    if (failure) return failure.diagnostics ?? [];
    return inspection?.programs.flatMap((program) => program.diagnostics) ?? [];
  }, [failure, inspection]);
}

/** Below the editor: what the last build said, each message leading to its line. */
export function BuildStatus(): ReactNode {
  const { building, failure, inspection } = useModel(() => app.workbench.state);
  const diagnostics = useDiagnostics();
  const programs = inspection?.programs ?? [];
  const total = (of: (program: (typeof programs)[number]) => number) =>
    programs.reduce((sum, program) => sum + of(program), 0);
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  const binaryBytes = total(({ binary }) => binary.bytes ?? 0);
  return (
    <section aria-label="Build" className={styles.build}>
      {(failure || diagnostics.length > 0) && (
        <div className={styles.messages} tabIndex={0} role="group" aria-label="Build messages">
          {diagnostics.slice(0, MOST_LISTED).map((diagnostic, index) => (
            <Message key={index} diagnostic={diagnostic} />
          ))}
          {failure && <Evidence failure={failure} />}
        </div>
      )}
      <div role="status" className={styles.status}>
        {building ? (
          <>
            <Spinner /> Building…
          </>
        ) : failure ? (
          <>
            <CircleAlert aria-hidden className={styles.error} />
            {failure.kind === 'input' ? 'Cannot run' : 'Not built'}
            {errors.length > 0 && `: ${countOf(errors.length, 'error')}`}
            <Button variant="link" onClick={() => app.workbench.build()}>
              Build again
            </Button>
          </>
        ) : (
          <>
            <CircleCheck aria-hidden className={styles.success} />
            Built in {formatDuration(total(({ buildNs }) => buildNs))} ·{' '}
            {countOf(
              total(({ kernels }) => kernels.length),
              'kernel',
            )}
            {binaryBytes > 0 && ` · ${formatBytes(binaryBytes)} binary`}
          </>
        )}
      </div>
    </section>
  );
}

function Message({ diagnostic }: { diagnostic: Diagnostic }): ReactNode {
  const { file, line, column, severity, message } = diagnostic;
  const Icon = ICONS[severity];
  return (
    <button
      type="button"
      className={styles.message}
      onClick={() => app.notices.attempt(app.workbench.showPlace(diagnostic))}
    >
      <Icon role="img" aria-label={severity} className={styles[severity]} />
      <span>{message}</span>
      <code>
        {fileName(file)}:{line}:{column}
      </code>
    </button>
  );
}

function Evidence({
  failure: { kind, message, hint, detail, diagnostics },
}: {
  failure: Failure;
}): ReactNode {
  const explained = Boolean(diagnostics?.length);
  return (
    <div className={styles.evidence}>
      {!explained && (
        <p>
          <strong>{message}</strong> {hint}
        </p>
      )}
      {detail && (
        <details open={kind === 'build' && !explained}>
          <summary>{kind === 'build' ? 'Build log' : 'Details'}</summary>
          <pre>{detail}</pre>
        </details>
      )}
    </div>
  );
}
