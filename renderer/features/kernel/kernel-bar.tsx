import { Gauge, RefreshCw, SlidersHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import { countOf } from '#core/base/units.ts';
import { DEVICE_MODELS, MODEL_NAMES, modelOfDevice } from '#core/studies/explain/device-models.ts';
import type { KernelExplanation } from '#core/studies/explain/model.ts';
import { kindOfTarget } from '#core/workload/file/paths.ts';
import type { ExplanationActivity } from '../../model/activities/explanation.ts';
import { app } from '../../model/app.ts';
import type { Explain } from '../../model/explanations.ts';
import { Button } from '../../ui/components/button.tsx';
import { Select } from '../../ui/components/inputs.tsx';
import { Bar, Spacer } from '../../ui/components/layout.tsx';
import { useModel } from '../../ui/host.ts';
import styles from './kernel.module.css';

/** No step can have this name. */
const ALL_STEPS = '';

export function explainAgain(change?: Explain): void {
  app.notices.attempt(app.explanations.again(change));
}

function labelOf({ step, problems, findings }: KernelExplanation): string {
  if (problems.length > 0) return `${step} · ${countOf(problems.length, 'problem')}`;
  return findings.length > 0 ? `${step} · ${countOf(findings.length, 'finding')}` : step;
}

interface BarProps {
  activity: ExplanationActivity;
  kernel: KernelExplanation;
}

export function KernelBar({ activity, kernel }: BarProps): ReactNode {
  const kernels = useModel(() => activity.state.kernels);
  const isMeasuring = useModel(() => app.activities.isMeasuring);
  const device = useModel(() => app.devices.state.chosen);
  const isOnWorkbench = useModel(() => {
    const { path, workload, form } = app.workbench.state;
    return path === activity.path && (!!workload || (form.kernel ?? kernel.name) === kernel.name);
  });
  const own = device && modelOfDevice(device);
  const { step, problemsOnly } = activity.request ?? {};
  const steps = kernels.map((each) => ({ value: each.step, label: labelOf(each) }));
  const mayHaveMore = step !== undefined && kindOfTarget(activity.path ?? '') === 'workload';
  const all = { value: ALL_STEPS, label: 'Explain all kernels', disabled: isMeasuring };
  return (
    <Bar>
      <Select
        aria-label="Explained kernel"
        className={styles.kernels}
        value={kernel.step}
        options={mayHaveMore ? [...steps, all] : steps}
        onChange={(chosen) =>
          chosen === ALL_STEPS
            ? explainAgain({ step: undefined })
            : app.explanations.showStep(chosen)
        }
      />
      {!problemsOnly && !kernel.isByHardware && (
        <span className={styles.choice}>
          <span aria-hidden>Counted as</span>
          <Select
            aria-label="Counted as"
            title="The kind of device whose transactions, banks and lanes the counts follow"
            disabled={isMeasuring}
            value={kernel.model}
            options={MODEL_NAMES.map((name) => ({
              value: name,
              label: DEVICE_MODELS[name].label + (name === own ? ' (this device)' : ''),
            }))}
            onChange={(model) => explainAgain({ model: model === own ? undefined : model })}
          />
        </span>
      )}
      <Spacer />
      {problemsOnly && (
        <Button disabled={isMeasuring} onClick={() => explainAgain({ problemsOnly: undefined })}>
          Explain in full
        </Button>
      )}
      {own === 'nvidia' && kernel.totals && !kernel.hardware && (
        <Button
          icon={Gauge}
          title="Add cache hits, DRAM traffic and stalls, through Nsight Compute"
          disabled={isMeasuring}
          onClick={() => explainAgain({ hardware: true })}
        >
          Read counters
        </Button>
      )}
      {isOnWorkbench && kernel.totals && kernel.problems.length === 0 && (
        <Button
          icon={SlidersHorizontal}
          title="Search for this kernel’s fastest local size, parameters and flags"
          disabled={isMeasuring}
          onClick={() => app.notices.attempt(app.measure.tune({ kernel: kernel.name }))}
        >
          Tune
        </Button>
      )}
      <Button icon={RefreshCw} disabled={isMeasuring} onClick={() => explainAgain()}>
        {problemsOnly ? 'Check again' : 'Explain again'}
      </Button>
    </Bar>
  );
}
