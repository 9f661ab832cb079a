import { useEffect, useMemo, useState } from 'react';
import { fillForm, type FilledForm } from '#core/workload/form/fill.ts';
import { fitLaunch, type Fit, type FitRequest } from '#core/workload/form/fit.ts';
import { app } from '../../model/app.ts';
import { useModel } from '../../ui/host.ts';

const TYPING_PAUSE_MS = 400;
/** A fit that took more effort than this would be felt between two keys. */
const QUICK_EFFORT = 30_000;

/** Gives a slow fit again while keys come, and says so through `isBehind`. */
class Fits {
  isBehind = false;
  private last?: { request: FitRequest; fit: Fit };

  fit(request: FitRequest, mayWait: boolean): Fit {
    const { last } = this;
    const isAlike =
      last?.request.outlined === request.outlined &&
      last.fit.range.global.length === request.launch.range.global.length;
    this.isBehind = mayWait && isAlike && last.fit.effort > QUICK_EFFORT;
    if (last && this.isBehind) return last.fit;
    return (this.last = { request, fit: fitLaunch(request) }).fit;
  }
}

/** The open program's form with its guesses. Null until it is built. */
export function useFilledForm(path: string): FilledForm | null {
  const form = useModel(() => app.workbench.state.form);
  const inspection = useModel(() => app.workbench.state.inspection);
  const source = useModel(() => app.workbench.documents.find(path)?.text);
  const device = useModel(() => app.devices.state.chosen);
  const [fits] = useState(() => new Fits());
  const typed = useMemo(() => ({ form, source }), [form, source]);
  const [settled, settle] = useState(typed);
  useEffect(() => {
    if (!fits.isBehind) return;
    const timer = setTimeout(settle, TYPING_PAUSE_MS, typed);
    return () => clearTimeout(timer);
  }, [fits, typed]);

  return useMemo(() => {
    const { form, source } = typed;
    const { programs, fileShapes, outline } = inspection ?? {};
    const kernels = programs?.at(0)?.kernels ?? [];
    if (!device || kernels.length === 0) return null;
    const kernel = kernels.find(({ name }) => name === form.kernel)?.name;
    const fit = (request: FitRequest): Fit => fits.fit(request, typed !== settled);
    return fillForm({ ...form, kernel }, kernels, device, { source, fileShapes, outline, fit });
  }, [fits, typed, settled, inspection, device]);
}
