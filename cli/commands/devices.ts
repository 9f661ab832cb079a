import type { Command } from 'commander';
import { API_NAMES, defaultDevice } from '#core/workload/device/choose.ts';
import type { DeviceInfo } from '#core/workload/device/model.ts';
import { countOf, formatBytes, formatCount } from '#core/base/units.ts';
import { hostWords } from '../support/host.ts';
import { jsonOption } from '../support/options.ts';
import { printJson, printLine, printTable } from '../support/print.ts';
import { runJob } from '../support/run-job.ts';

export function printDevices(devices: DeviceInfo[]): void {
  const chosen = defaultDevice(devices);
  printTable(
    [
      { title: '#' },
      { title: 'Device' },
      { title: 'API' },
      { title: 'Platform' },
      { title: 'Type' },
      { title: 'Units', align: 'right' },
      { title: 'Memory', align: 'right' },
      { title: 'Out-of-order' },
      { title: 'Timed by' },
    ],
    devices.map((device) => [
      `${device.index}${device === chosen ? '*' : ''}`,
      device.name,
      API_NAMES[device.api],
      device.platform,
      device.type,
      formatCount(device.computeUnits),
      formatBytes(device.globalMemoryBytes),
      device.outOfOrder ? 'yes' : 'no',
      device.trueTimestamps ? 'device' : 'host',
    ]),
  );
  printLine('\n* The default. Choose another with --device.');
}

export function addDevicesCommand(program: Command): void {
  program
    .command('devices')
    .description('list the OpenCL and CUDA devices')
    .addOption(jsonOption())
    .addHelpText(
      'after',
      '\nExamples:\n  clscope devices\n  clscope devices --json    with every limit and extension',
    )
    .action(async ({ json }: { json?: boolean }) => {
      const { devices, problems } = await runJob('devices', {}, { json });
      if (json) printJson(devices);
      else if (devices.length > 0) printDevices(devices);
      if (devices.length === 0) {
        const advice = problems.map(({ message, fix }) => `${message}\n  ${fix}\n`).join('');
        process.stderr.write(`No OpenCL device was found.\n${advice}`);
      } else if (!json && problems.length > 0) {
        printLine(
          `"clscope doctor${hostWords()}" has ${countOf(problems.length, 'note')} on drivers that list no device.`,
        );
      }
    });
}
