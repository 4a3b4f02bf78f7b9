import type { FormatDefinition } from './definition.ts';
import { V0 } from './v0.ts';

/** Rows have the same layout as in v0. */
export const V1: FormatDefinition = { ...V0, version: 1 };
