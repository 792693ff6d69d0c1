package dev.propolis.query.internal.manifest;

/** The trusted primitives, in the order of their codes. */
public enum Primitive {
  FILTER,
  PROJECT,
  SORT,
  MERGE,
  CONCAT,
  REDUCE,
  UNIQUE,
  TOP_K,
  MEDIAN,
  JOIN,
  EWMA,
  ONE_ROW,
  QUANTILE,
  LEFT_JOIN,
  LAG,
  SESSION,
  LOOKUP
}
