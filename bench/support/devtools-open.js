// Opens a Chrome trace as DevTools' Performance panel does.
import { analyzeTrace } from '@paulirish/trace_engine/analyze-trace.mjs';

await analyzeTrace(process.argv[2]);
