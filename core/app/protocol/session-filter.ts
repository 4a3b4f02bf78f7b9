export {
  FILTER_ORIGINS,
  type FilterOrigin,
  matchesFilter,
  type SessionFilter,
  type SessionInfo,
} from '../../dsh/home/session-filter.ts';
