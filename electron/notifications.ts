import { Notification } from 'electron';
import { type Action, createShowAction } from '../core/app/protocol/actions.ts';
import type { NotificationContent } from '../core/app/presentation/notifications.ts';
import type { AppLog } from '../core/app/service/app-log.ts';

/** A notification that is garbage collected stays on screen but no longer emits events. */
const MAX_RETAINED_NOTIFICATIONS = 20;

export class Notifier {
  readonly #appLog: AppLog;
  readonly #performAction: (action: Action) => void;
  #retainedNotifications: Notification[] = [];
  #pendingActionCount = 0;

  constructor(appLog: AppLog, performAction: (action: Action) => void) {
    this.#appLog = appLog;
    this.#performAction = performAction;
  }

  /**
   * Makes Electron create its notification presenter, which it otherwise does at the first notification.
   * That registers the toast activator on Windows, and asks for permission on macOS.
   */
  initialize(): void {
    Notification.isSupported();
  }

  /** Windows only. Toasts outlive the process, and one from an earlier launch has no listeners. */
  handleStaleToasts(showWindow: () => void): void {
    Notification.handleActivation((details) => {
      // A button's arguments have the notification's id as `tag`. A click on the body has none.
      const tag = new URLSearchParams(details.arguments).get('tag');
      if (!this.#retainedNotifications.some(({ id }) => id === tag)) showWindow();
    });
  }

  /** Until `action` settles, a notification that cannot be shown opens the window instead. */
  async trackUserAction(action: () => Promise<void>): Promise<void> {
    this.#pendingActionCount++;
    await action().finally(() => this.#pendingActionCount--);
  }

  show({ title, body, view, buttons }: NotificationContent): void {
    const showView = (): void => this.#performAction(createShowAction(view));
    const isUserWaiting = this.#pendingActionCount > 0;
    const onFailure = (): void => {
      this.#appLog.write({ event: 'notification-failed' });
      if (isUserWaiting) showView();
    };
    if (!Notification.isSupported()) return onFailure();
    const actions = buttons.map(({ label }) => ({ type: 'button' as const, text: label }));
    const notification = new Notification({ title, body, actions });
    notification.on('click', showView);
    notification.on('action', ({ actionIndex }) =>
      this.#performAction(buttons[actionIndex]?.action ?? createShowAction(view)),
    );
    notification.on('failed', onFailure);
    notification.show();
    this.#retainedNotifications = [notification, ...this.#retainedNotifications].slice(
      0,
      MAX_RETAINED_NOTIFICATIONS,
    );
  }
}
