import { getSourceKind, type LogEvent } from './events.ts';

/** The events that delimit turns or that `SessionSummary` reads. */
export const SUMMARY_EVENTS: ReadonlySet<string> = new Set([
  'turn/start',
  'turn/end',
  'user/message',
  'session/title',
]);

/** Accumulates the values that DSH's session list shows. Pass it the events in log order. */
export class SessionSummary {
  title: string | null = null;
  lastPromptAt: number | null = null;
  turnCount = 0;

  addEvent(event: LogEvent): void {
    if (event.type === 'turn/start') this.turnCount++;
    else if (isUserPrompt(event)) this.lastPromptAt = event.time;
    else this.title = getSessionTitle(event) ?? this.title;
  }
}

/** Whether the user typed the message. Plugins also insert `user/message` events. */
export const isUserPrompt = ({ type, data }: LogEvent): boolean =>
  type === 'user/message' && getSourceKind(data) === 'user';

/** Returns the title that `event` sets, or undefined if it is not a valid `session/title` event. */
export const getSessionTitle = ({ type, data }: Pick<LogEvent, 'type' | 'data'>): string | undefined =>
  type === 'session/title' && typeof data.title === 'string' ? data.title : undefined;
