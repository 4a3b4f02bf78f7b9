export { JOB_KIND_BY_OPERATION, JOB_KINDS, type JobKind } from '../../base/errors/operation-names.ts';
