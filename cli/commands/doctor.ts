import type { Command } from 'commander';
import { findClang, NO_CLANG } from '#system/clang/find.ts';
import { EXIT_STATUS } from '../support/failure.ts';
import { jsonOption } from '../support/options.ts';
import { printJson, printLine } from '../support/print.ts';
import { runJob } from '../support/run-job.ts';
import { printDevices } from './devices.ts';

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('explain why a device is missing, and how to get it')
    .addOption(jsonOption())
    .addHelpText(
      'after',
      '\nThe exit status is 1 if there is no device at all.\n\nExample:\n  clscope doctor',
    )
    .action(async ({ json }: { json?: boolean }) => {
      const listing = await runJob('devices', { checksRecording: true }, { json });
      const { devices, problems, recording = [], cuda = [] } = listing;
      if (devices.length === 0) process.exitCode = EXIT_STATUS.failed;
      const clang = findClang();
      if (json) return printJson({ ...listing, clang });
      if (devices.length > 0) printDevices(devices);
      else printLine('No OpenCL device was found.');
      for (const { message, fix } of problems) printLine(`\n${message}\n  ${fix}`);
      if (problems.length === 0) printLine('\nEvery installed driver works.');
      for (const { message, fix } of [...recording, ...cuda]) printLine(`\n${message}\n  ${fix}`);
      printLine(
        clang
          ? `\nKernels are explained with clang ${clang.version}, at ${clang.path}.`
          : `\n${NO_CLANG.message}\n  ${NO_CLANG.hint}`,
      );
    });
}
