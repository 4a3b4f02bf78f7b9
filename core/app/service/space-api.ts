/** The methods of `Api` that account for a whole home and reclaim space in it. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { measureUsage } from '../../operations/cleanup/usage/measure-usage.ts';
import type { Api } from '../protocol/api.ts';
import { getLogKey, listHomes } from '../protocol/log-refs.ts';
import { createWorkItem } from '../schedule/workload.ts';
import type { ApiDependencies } from './create-api.ts';
import { getCandidateFile } from './proposals.ts';

type SpaceApi = Pick<
  Api,
  'getUsage' | 'previewCleanup' | 'clean' | 'deleteSessions' | 'moveSessions' | 'deletePermanently'
>;

export function createSpaceApi({
  preferences,
  resultCache,
  operations,
  queueRunner,
  now,
}: ApiDependencies): SpaceApi {
  return {
    async getUsage() {
      await preferences.refreshHomes();
      const usages = preferences.existingHomes.map((home) => {
        const cleanPreview = resultCache.cleanPreviews
          .get(home)
          ?.filter((file) => existsSync(join(home, getCandidateFile(file))));
        return measureUsage(home, { now: now(), cleanPreview });
      });
      return Promise.all(usages);
    },
    async previewCleanup() {
      await preferences.refreshHomes();
      return operations.previewCleanup(preferences.existingHomes, 'user');
    },
    async clean({ items }) {
      const homes = listHomes(items);
      preferences.assertKnownHomes(homes);
      const previews = new Map(
        homes.flatMap(
          (home) =>
            resultCache.cleanPreviews
              .get(home)
              ?.map((file) => [getLogKey({ home, path: file.path }), file] as const) ?? [],
        ),
      );
      return queueRunner.clean(
        items.map((item) => ({
          ...createWorkItem(previews.get(getLogKey(item)) ?? item, item.task),
          home: item.home,
        })),
      );
    },
    deleteSessions: (request) => operations.deleteSessions(request),
    moveSessions: (request) => operations.moveSessions(request),
    deletePermanently: (request) => operations.deletePermanently(request),
  };
}
