export { CATEGORY_BY_TASK, USAGE_CATEGORIES } from '../../operations/cleanup/usage/types.ts';
