export const MiB = 1024 * 1024;

/** The longest reply a model allows produces a line of about 10 MiB. */
export const MAX_LINE_BYTES = 64 * MiB;

export const MAX_HEADER_BYTES = MiB;

/** The maximum nesting depth of arrays and objects in one row. */
export const MAX_NESTING = 1000;

/** DSH also rejects a zstd window above 2^27 bytes. */
export const MAX_WINDOW_LOG = 27;

/** Logs decode to 2 to 20 times their size. Beyond this allowance, the file is a decompression bomb. */
export const MAX_EXPANSION = { freeBytes: 256 * MiB, ratio: 500 };

/**
 * A frame ends at the first line end past this, except in a vacuum of a v2+ log (`getFrameTextBytes`). Parity can
 * rebuild one sector of each frame.
 */
export const FRAME_TEXT_BYTES = 1.75 * MiB;
