import { create } from 'zustand';
import type { Inspection } from '#core/jobs/inspect.ts';
import type { KernelForm, Target } from '#core/jobs/target.ts';

interface Workbench {
  path: string | null;
  form: KernelForm;
  ordering: string;
  inspection: Inspection | null;
}

export const useWorkbench = create<Workbench>(() => ({
  path: null,
  form: {},
  ordering: 'in-order',
  inspection: null,
}));

export function currentTarget(): Target | null {
  const { path, form } = useWorkbench.getState();
  return path === null ? null : { path, form };
}

export function updateForm(change: KernelForm): void {
  useWorkbench.setState(({ form }) => ({ form: { ...form, ...change } }));
}

export async function openTarget(path: string): Promise<void> {
  useWorkbench.setState({ path, form: {} });
}
