import type { Startup } from '#core/protocol/app/service.ts';
import type { Connection } from '../../platform/connection.ts';
import type { RunTask } from '../../platform/worker/client.ts';
import type { Jobs } from './jobs.ts';
import type { Layout } from './layout.ts';
import type { Notices } from './notices.ts';
import type { Settings } from './settings.ts';
import type { Changes } from './store.ts';

/** All that the model knows of the world outside it. A test gives it a fake one. */
export interface Platform extends Connection {
  runTask: RunTask;
  startup: Startup;
}

/** What each of the model's larger parts is given. */
export interface Context extends Platform {
  changes: Changes;
  notices: Notices;
  settings: Settings;
  layout: Layout;
  jobs: Jobs;
}
