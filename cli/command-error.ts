/** An expected failure of a whole command. `main` prints `message` without a stack frame and exits with status 1. */
export class CommandError extends Error {}
