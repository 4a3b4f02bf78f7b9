/** The keys of the English resources, except the `_one` plural forms, which Chinese does not have. */
export type Translation<English> = {
  readonly [Key in keyof English as Exclude<Key, `${string}_one`>]: English[Key] extends string
    ? string
    : Translation<English[Key]>;
};
