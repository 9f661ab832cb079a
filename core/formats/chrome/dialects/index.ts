import type { Dialect } from '../imported.ts';
import { interceptLayer } from './intercept-layer.ts';
import { pytorch } from './pytorch.ts';

/** The first that recognises a file converts it. */
export const DIALECTS: Dialect[] = [interceptLayer, pytorch];
