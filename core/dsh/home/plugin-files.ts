/** The dsh-session-vacuum plugin keeps a log's original beside it, under the log's name plus this suffix. */
export const PLUGIN_ORIGINAL_SUFFIX = '.orig';
