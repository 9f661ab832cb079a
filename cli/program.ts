import { Command, CommanderError } from 'commander';
import { inputError, toFailure } from '#core/base/errors.ts';
import { errorCode, fileError } from '#system/file-errors.ts';
import manifest from '../package.json' with { type: 'json' };
import { COMMANDS } from './commands/index.ts';
import { withCommandFirst } from './support/command-first.ts';
import { EXIT_STATUS, reportFailure } from './support/failure.ts';
import { addHostOptions, leaveMachine } from './support/host.ts';
import { isStdoutTaken, printJson } from './support/print.ts';

const HELP = `
Examples:
  clscope                                  open the desktop app
  clscope run blur.cl -o blur.json         profile a kernel, and keep the trace
  clscope compare job.workload.json        find the fastest queue ordering
  clscope record -o app.json -- ./app      record a program, unchanged
  clscope app.json                         view a trace

Exit status: 0 done; 1 the build or the run failed; 2 bad usage or unreadable input;
3 slower than --fail-if-slower allows. Each command has a --help of its own.`;

function outliveReaders(): void {
  // A reader such as `head` may leave early, and a terminal may close. The work goes on.
  process.stderr.on('error', () => undefined);
  process.stdout.on('error', () => undefined);
  process.stdout.once('error', (error) => {
    // Where stdout is an output file, its writer tells.
    if (errorCode(error) === 'EPIPE' || isStdoutTaken()) return;
    const { exitCode } = process;
    reportFailure(toFailure(fileError(error, 'write', 'to the standard output')));
    process.exitCode = exitCode || process.exitCode;
  });
}

function makeProgram(): Command {
  const program = new Command('clscope')
    .description('A profiler for OpenCL, on any vendor’s driver, and for CUDA.')
    .version(manifest.version)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help for usage and examples.')
    .exitOverride();
  for (const addCommand of COMMANDS) addCommand(program);
  addHostOptions(program);
  program.addHelpText('after', HELP);
  return program;
}

/** Read from the words themselves, since parsing may have failed before it came to the option. */
function wantsJson(words: string[]): boolean {
  return words.find((word) => word === '--json' || word === '--') === '--json';
}

export async function runCommand(words: string[]): Promise<void> {
  outliveReaders();
  const program = makeProgram();
  try {
    const commandNames = program.commands.map((command) => command.name());
    await program.parseAsync(withCommandFirst(words, commandNames), { from: 'user' });
  } catch (error) {
    const isUsage = error instanceof CommanderError;
    if (!isUsage || error.exitCode !== 0) {
      const failure = isUsage
        ? inputError(error.message.replace(/^error: /, '')).failure
        : toFailure(error);
      if (isUsage) process.exitCode = EXIT_STATUS.usage;
      else reportFailure(failure);
      if (wantsJson(words)) printJson({ failure });
    }
  } finally {
    leaveMachine();
  }
}
