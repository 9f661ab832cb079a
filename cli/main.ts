#!/usr/bin/env node
import { startEngineAhead } from '#engine/machine/engine-process.ts';

const USE_AN_ENGINE = ['run', 'explain', 'tune', 'bandwidth', 'devices'];

const words = process.argv.slice(2);
// The engine and the commands take about as long to load, so they load side by side.
if (USE_AN_ENGINE.includes(words[0]) && !words.includes('--host')) startEngineAhead();
const { runCommand } = await import('./program.ts');
await runCommand(words);
