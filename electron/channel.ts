/** The only IPC channel. It carries the calls of `Api` one way, and responses and `WindowEvents` the other. */
export const IPC_CHANNEL = 'dsh-vacuum';
