import { start } from './shell/start.tsx';

await start();
