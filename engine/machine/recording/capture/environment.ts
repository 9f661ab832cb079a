import {
  commandCountOf,
  distinctLaunches,
  type CaptureRequest,
} from '#core/workload/recorded/request.ts';

/** A kernel that comes from a cache has no source, so these libraries are told to keep none. */
const WITHOUT_CACHES = { PYOPENCL_NO_CACHE: '1', OPENCV_OPENCL_CACHE_ENABLE: '0' };

/** What native/opencl/recorder/capture/wanted.cc reads. An outer recording's wishes are unset. */
export function captureEnvironment(capture: CaptureRequest | undefined): NodeJS.ProcessEnv {
  const { range, rank, refusesBinaries } = capture ?? {};
  const launches = capture && distinctLaunches(capture);
  return {
    ...(capture && WITHOUT_CACHES),
    CLSCOPE_CAPTURE_LAUNCHES: launches?.map((each) => `${each.kernel} ${each.number}`).join(' '),
    CLSCOPE_CAPTURE_COMMANDS: range && `${range.firstCommand} ${commandCountOf(range)}`,
    CLSCOPE_CAPTURE_RANK: rank?.toString(),
    CLSCOPE_CAPTURE_REFUSE_BINARIES: refusesBinaries ? '1' : undefined,
  };
}
