// Publishes the workload format for editors: npx tsx scripts/write-workload-schema.ts
import { writeFileSync } from 'node:fs';
import { format } from 'prettier';
import * as z from 'zod';
import { workloadSchema } from '#core/workload/file/schema.ts';

const schema = JSON.stringify({
  ...z.toJSONSchema(workloadSchema),
  allowTrailingCommas: true,
  allowComments: true,
});
const path = new URL('../docs/workload.schema.json', import.meta.url);
writeFileSync(path, await format(schema, { parser: 'json', printWidth: 100 }));
