import { workGroupFindings } from './work-groups.ts';
import type { Finding } from '../model.ts';
import type { Evidence, Finder } from './evidence.ts';
import { findFirstLaunches } from './first-launch.ts';
import { findHazards } from './hazards.ts';
import { findHostGaps } from './host-bound.ts';
import { findFailedCommands } from './failed-commands.ts';
import { findRefusedOutOfOrder } from './out-of-order-refused.ts';
import { findSerialOutOfOrder } from './out-of-order-serial.ts';
import { findBlockingTransfers } from './pageable-blocks-host.ts';
import { findSmallLaunches } from './small-launches.ts';
import { findDominantTransfers } from './transfers-dominate.ts';

const FINDERS: Finder[] = [
  findFailedCommands,
  findHazards,
  findSerialOutOfOrder,
  findRefusedOutOfOrder,
  findBlockingTransfers,
  findDominantTransfers,
  findSmallLaunches,
  findHostGaps,
  findFirstLaunches,
  ({ trace }) => workGroupFindings(trace),
];

const SEVERITIES: Finding['severity'][] = ['problem', 'advice', 'note'];

export function collectFindings(evidence: Evidence): Finding[] {
  return FINDERS.flatMap((find) => find(evidence)).sort(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
  );
}
