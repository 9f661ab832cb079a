import type { ViewId } from '../../shell/views.ts';

interface Example {
  /** In the examples folder. */
  file: string;
  title: string;
  sentence: string;
  view: ViewId;
}

/** Real runs of two samples, so that a user without a GPU can see what one looks like. */
export const EXAMPLES: Example[] = [
  {
    file: 'pipeline-h100.json',
    title: 'Pipeline on an H100',
    sentence: 'Three queues and pinned memory.',
    view: 'timeline',
  },
  {
    file: 'mandelbrot-h100.json',
    title: 'Mandelbrot on an H100',
    sentence: 'The times of 12,288 work-groups.',
    view: 'work-groups',
  },
];
