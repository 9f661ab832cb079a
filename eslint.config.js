import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const tests = ['**/*.test.{ts,tsx}', '**/testing/**', 'e2e/**'];

const imports = {
  node: { regex: '^node:', message: 'This layer does not run on Node.' },
  electron: { regex: '^electron$', message: 'Only main/ uses Electron.' },
  react: { regex: '^react(-dom)?(/|$)', message: 'Only renderer/ uses React.' },
  engine: { regex: '^#engine/', message: 'This layer may import only core/.' },
  engineInside: {
    regex: '^#engine/(?!client/|host/|recording/)',
    message: 'Only the engine process loads drivers: go through engine/client/.',
  },
  engineProcess: {
    regex: '^(\\.\\./)+(process|jobs)/',
    message: 'This code runs in the app and the CLI, which must never load a driver.',
  },
  otherLayer: {
    regex: '^(\\.\\./)+(core|engine|main|renderer|cli)/',
    message: 'Import another layer as #core/… or #engine/….',
  },
};

function layer(files, ...forbidden) {
  return {
    files,
    ignores: tests,
    rules: {
      'no-restricted-imports': ['error', { patterns: [...forbidden, imports.otherLayer] }],
    },
  };
}

export default defineConfig(
  { ignores: ['out', 'build', 'dist', 'test-results'] },
  js.configs.recommended,
  typescript.configs.strict,
  { languageOptions: { globals: globals.node } },
  {
    files: ['{core,system,engine,cli,main,renderer}/**/*.{ts,tsx}'],
    ignores: tests,
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
      '@typescript-eslint/no-unsafe-argument': 'error',
      '@typescript-eslint/no-unsafe-assignment': 'error',
      '@typescript-eslint/no-unsafe-member-access': 'error',
      '@typescript-eslint/no-unsafe-return': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  { files: tests, rules: { '@typescript-eslint/no-non-null-assertion': 'off' } },
  {
    files: ['renderer/**'],
    plugins: { 'react-hooks': reactHooks },
    rules: { 'react-hooks/rules-of-hooks': 'error', 'react-hooks/exhaustive-deps': 'error' },
  },
  layer(['core/**'], imports.node, imports.electron, imports.react, imports.engine),
  layer(['renderer/**'], imports.node, imports.electron, imports.engine),
  layer(['main/**'], imports.react, imports.engineInside),
  layer(['cli/**'], imports.electron, imports.react, imports.engineInside),
  layer(['engine/**'], imports.electron, imports.react),
  layer(
    ['engine/{client,host,recording}/**'],
    imports.electron,
    imports.react,
    imports.engineProcess,
  ),
);
