// Preloaded into `dsh-vacuum ui`. Answers each IPC message with the main thread's figures since the previous one.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import process from 'node:process';
import { setInterval } from 'node:timers';
import { isMainThread } from 'node:worker_threads';
import { peakMemoryMB } from '../../../test/support/peak-memory.js';

function getThreadCpuMs() {
  const { user, system } = process.threadCpuUsage();
  return (user + system) / 1000;
}

if (isMainThread) {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  let sampledCpuMs = getThreadCpuMs();
  let maxIterationCpuMs = 0;
  setInterval(() => {
    const cpuMs = getThreadCpuMs();
    maxIterationCpuMs = Math.max(maxIterationCpuMs, cpuMs - sampledCpuMs);
    sampledCpuMs = cpuMs;
  }, 1).unref();
  process.on('message', () => {
    process.send({ maxDelayMs: delays.max / 1e6, maxIterationCpuMs, peakMB: peakMemoryMB() });
    delays.reset();
    maxIterationCpuMs = 0;
  });
  process.channel.unref();
}
