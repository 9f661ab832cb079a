// npm runs this before it packs clscope or installs it from git, so that out/ travels with it.
import { writeThirdPartyLicences } from './packaging/licences.js';
import { ensureBuilt } from './setup/checkout.js';
import { main } from './setup/shell.js';

await main(async () => {
  await ensureBuilt();
  writeThirdPartyLicences();
});
