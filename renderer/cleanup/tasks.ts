import type { Formatters } from '../../core/app/protocol/i18n/formatters.ts';
import { cleanup } from '../../core/app/protocol/i18n/en/space.ts';

const isKnownTask = (task: string): task is keyof typeof cleanup.task => Object.hasOwn(cleanup.task, task);

/** A trash manifest or a state file from a later release may name a task that has no translation. */
export const describeTask = ({ t }: Formatters, task: string): { label: string; about: string } =>
  isKnownTask(task)
    ? { label: t(`cleanup.task.${task}`), about: t(`cleanup.about.${task}`) }
    : { label: task, about: '' };
