import { defineTask } from '../../../../core/base/workers/task.ts';

export const throwTypeError = defineTask(function readMissingField(): never {
  throw new TypeError('field is undefined', { cause: new RangeError('index 7') });
});
