import './move.css';
import { uniqBy } from 'es-toolkit';
import { FolderInput } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import type { Diagnosis, JobResult, WithHome } from '../../core/app/protocol/api.ts';
import type { Formatters } from '../../core/app/protocol/i18n/formatters.ts';
import { useFormatters } from '../i18n/use-formatters.ts';
import { api } from '../service/connection.ts';
import { useFindings } from '../service/lists.ts';
import { getSessionKey, stripQuotes, toLogRef } from '../service/logs.ts';
import { clearSelection } from '../sessions/list-view.ts';
import { useAppState, useBusy } from '../state/app-state.ts';
import { askConfirmation } from '../state/confirmation.ts';
import { getErrorMessage, runAndReportErrors, runJob } from '../state/feedback.ts';
import type { SessionStub } from '../state/navigation.ts';
import { listPlannedSessions, SessionPlan } from '../trash/SessionPlan.tsx';
import { Button } from '../ui/Button.tsx';
import { ChangeButton } from '../ui/ChangeButton.tsx';
import { Detail } from '../ui/Detail.tsx';
import { Dialog } from '../ui/Dialog.tsx';

interface MoveProps {
  readonly sessions: readonly SessionStub[];
  /** Other sessions of the same project, which a checkbox includes. */
  readonly siblings?: readonly SessionStub[];
  readonly suggestedDirectory?: string;
}

async function confirmAndMove(
  { t }: Formatters,
  { sessions, to, preview }: { sessions: readonly SessionStub[]; to: string; preview: JobResult },
): Promise<JobResult | null> {
  const count = listPlannedSessions('move', preview).length;
  if (preview.outcome !== 'done' || count === 0) return preview;
  const isConfirmed = await askConfirmation({
    title: t('move.title', { count }),
    body: (
      <>
        <p>{t('move.body', { directory: to })}</p>
        <p className="muted">{t('move.guarantee')}</p>
        <SessionPlan operation="move" preview={preview} selected={sessions} />
      </>
    ),
    confirmLabel: t('move.confirm'),
  });
  if (!isConfirmed) return null;
  clearSelection();
  return api.moveSessions({ logs: sessions.map(toLogRef), to });
}

function DestinationDialog({ onClose, ...props }: MoveProps & { onClose: () => void }): ReactNode {
  const { siblings = [], suggestedDirectory = '' } = props;
  const formatters = useFormatters();
  const { t } = formatters;
  const id = useId();
  const isBusy = useBusy();
  const hasPicker = useAppState(({ shell }) => shell === 'electron');
  const [inputText, setInputText] = useState(suggestedDirectory);
  const [includesSiblings, setIncludesSiblings] = useState(true);
  const [errorMessage, setErrorMessage] = useState<string>();
  const to = stripQuotes(inputText);
  const canSubmit = to !== '' && !isBusy;
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => input.current?.focus(), []);

  async function previewMove(): Promise<void> {
    const sessions = [...props.sessions, ...(includesSiblings ? siblings : [])];
    const preview = await api
      .moveSessions({ logs: sessions.map(toLogRef), to, preview: true })
      .catch(getErrorMessage);
    if (typeof preview === 'string') return setErrorMessage(preview);
    if (preview.outcome === 'error') return setErrorMessage(preview.message);
    onClose();
    runJob(confirmAndMove(formatters, { sessions, to, preview }));
  }

  const browseDirectory = async (): Promise<void> => setInputText((await api.chooseDirectory()) ?? inputText);

  return (
    <Dialog
      title={t('move.chooseTitle')}
      closeLabel={t('common.cancel')}
      onClose={onClose}
      action={
        <Button type="submit" form={id} variant="primary" disabled={!canSubmit}>
          {t('move.preview')}
        </Button>
      }
    >
      <p className="muted">{t('move.about')}</p>
      <form
        id={id}
        className="move-form"
        onSubmit={(event) => {
          event.preventDefault();
          if (canSubmit) void previewMove();
        }}
      >
        <label htmlFor={`${id}-directory`}>{t('move.directory')}</label>
        <div className="actions">
          <input
            ref={input}
            id={`${id}-directory`}
            aria-invalid={errorMessage !== undefined}
            spellCheck={false}
            value={inputText}
            onChange={(event) => setInputText(event.target.value)}
          />
          {hasPicker && (
            <Button onClick={() => runAndReportErrors(browseDirectory())}>{t('homes.browse')}</Button>
          )}
        </div>
        {errorMessage !== undefined && (
          <p role="alert">
            {t('move.rejected')}
            <Detail>{errorMessage}</Detail>
          </p>
        )}
        {siblings.length > 0 && (
          <label className="move-option">
            <input
              type="checkbox"
              checked={includesSiblings}
              onChange={(event) => setIncludesSiblings(event.target.checked)}
            />
            {t('move.includeSiblings', { count: siblings.length })}
          </label>
        )}
      </form>
    </Dialog>
  );
}

/** Asks for a project directory, previews the move of `sessions` to it, and moves them after a confirmation. */
export function MoveButton(props: MoveProps): ReactNode {
  const { t } = useFormatters();
  const [isOpen, setIsOpen] = useState(false);

  async function openDialog(): Promise<null> {
    setIsOpen(true);
    return null;
  }

  return (
    <>
      <ChangeButton icon={FolderInput} change={openDialog}>
        {t('move.move')}
      </ChangeButton>
      {isOpen && <DestinationDialog {...props} onClose={() => setIsOpen(false)} />}
    </>
  );
}

const findMoveFinding = ({ findings }: Diagnosis): Diagnosis['findings'][number] | undefined =>
  findings.find(({ remedy }) => remedy === 'move');

/** Renders nothing unless a finding of `log` has the remedy `move`. */
export function MoveRemedy({ log }: { log: WithHome<Diagnosis> }): ReactNode {
  const diagnoses = useFindings().items ?? [];
  const finding = findMoveFinding(log);
  if (!finding) return null;
  const siblings = diagnoses.filter(
    (other) =>
      other.home === log.home && other.cwd === log.cwd && other.id !== log.id && findMoveFinding(other),
  );
  return (
    <MoveButton
      sessions={[log]}
      siblings={log.cwd === undefined ? [] : uniqBy(siblings, getSessionKey)}
      suggestedDirectory={finding.kind === 'misplaced-folder' ? finding.subject : undefined}
    />
  );
}
