import { create } from 'zustand';

interface TimelineOptions {
  stages: boolean;
  arrows: boolean;
  criticalPath: boolean;
  query: string;
}

/** Kept outside the view, which is unmounted while another is shown. */
export const useTimelineOptions = create<TimelineOptions>(() => ({
  stages: false,
  arrows: true,
  criticalPath: false,
  query: '',
}));

/** Lanes for stages are packed in the window, which takes a frame or two at this size. */
export const MOST_STAGED_COMMANDS = 100_000;

export function toggleOption(option: 'stages' | 'arrows' | 'criticalPath'): void {
  useTimelineOptions.setState((options) => ({ [option]: !options[option] }));
}
