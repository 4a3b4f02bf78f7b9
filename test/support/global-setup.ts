export { useTemporaryDirectory as default } from './temporary-directory.ts';
