import { fileName } from '#core/base/paths.ts';
import { applyToForm, applyToWorkload } from '#core/studies/tune/apply.ts';
import {
  describeConfiguration,
  type Configuration,
  type Subject,
} from '#core/studies/tune/model.ts';
import { changeDocument, findDocument } from '../../model/workbench/documents.ts';
import { notify } from '../../model/base/notices.ts';
import { chooseKernel, updateForm, useWorkbench } from '../../model/workbench/workbench.ts';

/** Into the form, or into a workload's text as an edit that is not yet saved. */
export function applyTrial(subject: Subject, configuration: Configuration): void {
  const { path, form, workload } = useWorkbench.getState();
  const document = workload && findDocument(path);
  const message = `Applied ${describeConfiguration(configuration)} to ${subject.kernel}`;
  if (document) {
    changeDocument(document.path, { text: applyToWorkload(document.text, subject, configuration) });
    notify({
      tone: 'success',
      message,
      hint: `${fileName(document.path)} is edited, and not yet saved.`,
    });
    return;
  }
  if (form.kernel !== undefined && form.kernel !== subject.kernel)
    chooseKernel(subject.kernel, form.kernel);
  updateForm(applyToForm(form, configuration));
  notify({ tone: 'success', message });
}
