import { useState } from 'react';
import type { ApiError, SettingsPatch } from '../../core/app/protocol/api.ts';
import { api } from '../service/connection.ts';
import { useAppState } from '../state/app-state.ts';

interface Saving {
  /** The error from the last save, shown beside its field. */
  readonly saveError: ApiError | undefined;
  /** True if it was saved. */
  save(changes: SettingsPatch): Promise<boolean>;
}

export function useSave(): Saving {
  const [saveError, setSaveError] = useState<ApiError>();
  const areSettingsInvalid = useAppState((state) => state.areSettingsInvalid);
  const isResolved = saveError?.code === 'settings-file' && !areSettingsInvalid;
  return {
    saveError: isResolved ? undefined : saveError,
    async save(changes) {
      const error = await api.updateSettings(changes).then(
        () => undefined,
        (rejection: unknown) => rejection as ApiError,
      );
      setSaveError(error);
      return error === undefined;
    },
  };
}
