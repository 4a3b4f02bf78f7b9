import type { FormatDefinition } from './definition.ts';
import { V0 } from './v0.ts';
import { V1 } from './v1.ts';
import { V2 } from './v2.ts';
import { V3 } from './v3.ts';
import { V4 } from './v4.ts';

/** Indexed by format version. */
export const FORMAT_DEFINITIONS: readonly FormatDefinition[] = [V0, V1, V2, V3, V4];
