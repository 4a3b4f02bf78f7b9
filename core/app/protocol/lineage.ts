export { isDeletedWithParent } from '../../dsh/format/lineage.ts';
