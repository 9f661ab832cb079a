import type { Api } from '../device/model.ts';

export interface Sample {
  name: string;
  title: string;
  /** What to look for. */
  sentence: string;
  api: Api;
  /** Inside the sample-kernels folder. */
  file: string;
  /** The ordering that its workload uses by default. */
  ordering: string;
  /** The view that shows its point. */
  view: 'timeline' | 'compare' | 'kernel' | 'work-groups' | 'tuning';
}

function sample(
  name: string,
  title: string,
  ordering: string,
  view: Sample['view'],
  sentence: string,
): Sample {
  return {
    name,
    title,
    sentence,
    api: 'opencl',
    file: `${name}/${name}.workload.json`,
    ordering,
    view,
  };
}

// prettier-ignore
export const SAMPLES: readonly Sample[] = [
  sample('pipeline', 'Pipeline', 'queues:3+pinned', 'compare',
    'Eight chunks go up, are computed and come down: see whether transfers hide behind kernels.'),
  sample('vector-add', 'Vector add', 'in-order', 'timeline',
    'One sum as float and as float4: compare the two kernels, and both with the transfers.'),
  sample('mandelbrot', 'Mandelbrot', 'in-order', 'work-groups',
    'Groups inside the set work hundreds of times longer, so the heatmap draws its shape.'),
  sample('transpose', 'Transpose', 'in-order', 'kernel',
    'Naive, tiled and padded: see on which line each of the first two wastes its accesses.'),
  sample('matmul', 'Matrix multiply', 'in-order', 'timeline',
    'A 1000 by 1000 product, naive and tiled in local memory: compare their GFLOP/s.'),
  sample('tiled-product', 'Tiled product', 'in-order', 'tuning',
    'Six parameters make over a thousand kernels: search for the fastest, and see what matters.'),
  sample('diamond', 'Diamond', 'out-of-order', 'compare',
    'A, then B1 and B2, then C: see whether the two in the middle run side by side.'),
  sample('many-queues', 'Many queues', 'out-of-order', 'compare',
    '32 independent kernels of one work-group each: only overlap can fill the device.'),
  sample('increment', 'Increment', 'in-order', 'timeline',
    'One work-item adds 1, a thousand times: all that you see is the latency of a launch.'),
  sample('normalize', 'Normalize', 'in-order', 'timeline',
    'A barrier confines the work to one group, while two kernels can use the whole device.'),
  sample('blur', 'Image blur', 'in-order', 'timeline',
    'A full-HD image read through a sampler: compare the kernel with the image transfers.'),
  sample('kirchhoff', 'Kirchhoff migration', 'in-order', 'work-groups',
    'Seismic migration over a 3D NDRange: deep slices gather more traces, and take longer.'),
  sample('task-parallel', 'Task parallel', 'in-order', 'work-groups',
    "A group's index chooses its action, and the kernel lasts as long as the slowest."),
  sample('gated', 'Gated', 'as-written', 'timeline',
    'A user event holds one kernel back, and a queue barrier holds everything behind it.'),
  sample('race', 'Race', 'as-written', 'timeline',
    'One wait is missing on purpose: Findings names the two commands and the buffer.'),
  sample('two-devices', 'Two devices', 'in-order', 'timeline',
    'Two devices of one context each compute a half, and the first joins the results.'),
  sample('device-enqueue', 'Device enqueue', 'in-order', 'timeline',
    'A kernel enqueues kernels: it ends at once, and completes when its children have.'),
  ...[
    sample('cuda-matmul', 'Matrix multiply in CUDA', 'in-order', 'timeline',
      'A whole program with its main: compare the naive kernel with the tiled template.'),
    sample('cuda-pipeline', 'Pipeline on streams', 'queues:3+pinned', 'compare',
      'Eight chunks on CUDA streams: see what pinned memory gains, and what a graph does.'),
    sample('hyper-q', 'Hyper-Q', 'queues:32', 'timeline',
      '32 CUDA streams with one small kernel each: see all of them run at once.'),
    sample('dynamic-parallelism', 'Dynamic parallelism', 'in-order', 'timeline',
      'A CUDA kernel launches grids: the time of its children follows its own.'),
  ].map((each): Sample => ({ ...each, api: 'cuda' })),
];
