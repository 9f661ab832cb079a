import type { Command } from 'commander';
import { addBandwidthCommand } from './bandwidth.ts';
import { addCompareCommand } from './compare.ts';
import { addDevicesCommand } from './devices.ts';
import { addDoctorCommand } from './doctor.ts';
import { addExplainCommand } from './explain.ts';
import { addExportCommand } from './export.ts';
import { addMergeCommand } from './merge.ts';
import { addOpenCommand } from './open.ts';
import { addRecordCommand } from './record.ts';
import { addReportCommand } from './report.ts';
import { addRunCommand } from './run.ts';
import { addTuneCommand } from './tune.ts';

export const COMMANDS: ((program: Command) => void)[] = [
  addDevicesCommand,
  addDoctorCommand,
  addRunCommand,
  addExplainCommand,
  addCompareCommand,
  addTuneCommand,
  addBandwidthCommand,
  addRecordCommand,
  addReportCommand,
  addExportCommand,
  addMergeCommand,
  addOpenCommand,
];
