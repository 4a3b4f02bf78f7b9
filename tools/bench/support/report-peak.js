// Preloaded into each measured process.
import { writeSync } from 'node:fs';
import process from 'node:process';
import { isMainThread } from 'node:worker_threads';
import { peakMemoryMB } from '../../../test/support/peak-memory.js';

if (isMainThread) process.on('exit', () => writeSync(3, String(peakMemoryMB())));
