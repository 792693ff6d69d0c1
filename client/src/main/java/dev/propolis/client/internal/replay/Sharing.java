package dev.propolis.client.internal.replay;

/** Whether a message has come through a share group. */
public enum Sharing {
  NONE,
  POSSIBLE,
  /** It has gaps by design. */
  CERTAIN
}
