/** Starting a worker and loading its module take as long as loading the command, so both are done concurrently. */
export async function warmUpWorker(command: string | undefined): Promise<void> {
  if (command === 'vacuum')
    (await import('../core/operations/vacuum/tasks.ts')).runTask.warmUp('shrinkAndVerify');
  if (command === 'restore')
    (await import('../core/operations/restore/tasks.ts')).runTask.warmUp('undoAndWrite');
}
