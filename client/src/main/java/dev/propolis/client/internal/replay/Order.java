package dev.propolis.client.internal.replay;

/** How a message stands to those before it. */
public enum Order {
  NEXT,
  AFTER_GAP,
  /** Behind a later message of its publisher on its topic. */
  LATE,
  SEEN,
  /** From a time whose marks have been given up, so it could be a replay. */
  FORGOTTEN,
  /** A retained copy, older than a retained message that has been seen. */
  SUPERSEDED
}
