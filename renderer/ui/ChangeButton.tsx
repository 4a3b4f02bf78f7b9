import type { ComponentProps, ReactNode } from 'react';
import type { JobResult } from '../../core/app/protocol/api.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { useBusy, useDshRunning } from '../state/app-state.ts';
import { runJob } from '../state/feedback.ts';
import { Button } from './Button.tsx';

interface ChangeButtonProps extends ComponentProps<typeof Button> {
  /** Resolves to null if the user declines the confirmation, or if the work is queued. */
  readonly change: () => Promise<JobResult | null>;
  /** The operation does not need DSH stopped, or reports for each log whether it does. */
  readonly worksBesideDsh?: boolean;
}

/** Starts a job that modifies files and shows its result. Disabled while another job or DSH runs. */
export function ChangeButton({ change, worksBesideDsh, disabled, ...rest }: ChangeButtonProps): ReactNode {
  const { t } = useFormatters();
  const isBusy = useBusy();
  const isBlockedByDsh = useDshRunning() && !worksBesideDsh;
  return (
    <Button
      title={isBlockedByDsh ? t('banners.needsDshStopped') : undefined}
      {...rest}
      disabled={isBusy || isBlockedByDsh || disabled}
      onClick={() => runJob(change())}
    />
  );
}
