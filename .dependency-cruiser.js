/** The order of the folders, for `npm run lint:layers`. Imports of types count. */
const TESTS = '\\.test\\.tsx?$|/testing/';

/** Each folder may import only those before it. */
const ORDERS = {
  '': ['core', 'system', 'engine'],
  'core/': [
    'base',
    'trace',
    'ranks',
    'capture',
    'formats',
    'analysis',
    'timeline',
    'workload',
    'studies',
    'protocol',
  ],
  'engine/': ['backends', 'worker'],
  'renderer/': ['platform', 'ui', 'model', 'features', 'shell'],
};

const forbid = (name, comment, from, to) => ({
  name,
  comment,
  severity: 'error',
  from: typeof from === 'string' ? { path: from } : from,
  to: typeof to === 'string' ? { path: to } : to,
});

const orderRules = Object.entries(ORDERS).flatMap(([parent, folders]) =>
  folders.map((folder, place) =>
    forbid(
      'folder-order',
      `${parent}${folder} may import only: ${folders.slice(0, place).join(', ') || 'itself'}.`,
      `^${parent}${folder}/`,
      {
        path: parent ? `^${parent}` : '^(core|system|engine|main|cli|renderer)/',
        pathNot: `^${parent}(${folders.slice(0, place + 1).join('|')})/`,
      },
    ),
  ),
);

export default {
  forbidden: [
    ...orderRules,
    forbid('circle', 'Files import each other.', {}, { circular: true }),
    {
      ...forbid('folder-circle', 'Folders import each other.', {}, { circular: true }),
      scope: 'folder',
    },
    forbid('unresolved', 'Nothing has this name.', {}, { couldNotResolve: true }),
    forbid('features-apart', 'Features meet only in the model.', '^renderer/features/([^/]+)/', {
      path: '^renderer/features/',
      pathNot: '^renderer/features/$1/',
    }),
    forbid(
      'no-driver-here',
      'This runs in the app and the CLI, which must never load a driver.',
      '^(main|cli|engine/machine)/',
      '^engine/(backends|worker)/',
    ),
    forbid(
      'any-backend',
      'Jobs are written against Backend and Session.',
      '^engine/worker/jobs/',
      '^engine/backends/[^/]+/',
    ),
    forbid('front-ends-apart', 'They share code through core.', '^(main|cli|renderer)/', {
      path: '^(main|cli|renderer)/',
      pathNot: '^$1/',
    }),
    forbid('no-node', 'This does not run on Node.', '^(core|renderer)/', {
      dependencyTypes: ['core'],
    }),
    forbid('no-system', 'The window may import only core.', '^renderer/', '^(system|engine)/'),
    forbid(
      'electron-in-main',
      'Only main uses Electron.',
      { pathNot: '^main/' },
      'node_modules/electron/',
    ),
    forbid(
      'react-in-views',
      'Only views use React.',
      { pathNot: '^renderer/(ui|features|shell)/|^renderer/main' },
      'node_modules/(@types/)?react(-dom)?/',
    ),
  ],
  options: {
    exclude: { path: TESTS },
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'node', 'default', 'types'],
      mainFields: ['module', 'main', 'types'],
    },
  },
};
