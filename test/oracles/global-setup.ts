import { installOracles } from './install.ts';

export default function setUpOracles() {
  installOracles();
}
