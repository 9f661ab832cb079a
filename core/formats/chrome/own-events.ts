/** Categories and metadata names that mark clscope's own export, which is read back exactly. */
export const OWN = {
  command: 'clscope',
  hostCall: 'clscope.host',
  wait: 'clscope.wait',
  header: 'clscope_header',
  untimedCommand: 'clscope_untimed_command',
  workGroups: 'clscope_work_groups',
} as const;
