import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescript from 'typescript-eslint';
import { importOrderRule } from './tools/lint/layers.js';

const layer = (name) => ({ group: [`**/${name}/**`], message: `This layer may not depend on ${name}/.` });
const electron = { regex: '^electron(-store)?($|/)', message: 'Only electron/ may use Electron.' };
const forbid = (files, patterns) => ({
  files: [files],
  rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
});

export default defineConfig(
  globalIgnores(['dist', 'out', 'release', '.cache']),
  js.configs.recommended,
  typescript.configs.strict,
  {
    rules: {
      eqeqeq: 'error',
      'max-lines': ['error', { max: 400, skipComments: true }],
      '@typescript-eslint/no-unused-vars': [
        'error',
        { ignoreRestSiblings: true, ignoreUsingDeclarations: true },
      ],
    },
  },
  {
    files: ['{core,cli,electron,renderer}/**/*.{ts,tsx}'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      'no-console': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ['{test,tools}/**'],
    rules: {
      '@typescript-eslint/no-explicit-any': 'off',
      '@typescript-eslint/no-non-null-assertion': 'off',
    },
  },
  {
    files: ['core/**'],
    rules: { 'no-restricted-properties': ['error', { object: 'process', property: 'exit' }] },
  },
  { files: ['renderer/**'], extends: [reactHooks.configs.flat.recommended] },
  {
    files: ['{core,renderer}/**/*.{ts,tsx}'],
    plugins: { layers: { rules: { 'import-order': importOrderRule } } },
    rules: { 'layers/import-order': 'error' },
  },
  forbid('core/**', [layer('cli'), layer('electron'), layer('renderer'), electron]),
  forbid('cli/**', [layer('electron'), layer('renderer'), electron]),
  forbid('electron/**', [layer('cli'), layer('renderer')]),
  forbid('renderer/**', [
    layer('cli'),
    layer('electron'),
    electron,
    { group: ['node:*'], message: 'The window has no Node.' },
  ]),
);
