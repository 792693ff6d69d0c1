package dev.propolis.protocol.internal.sealed;

/** The part of its way that an envelope is on. Each has its own keys. */
public enum Leg {
  UP(1, 1, "propolis up v1"),
  STORED(1, 2, "propolis stored v1"),
  DOWN(1, 3, "propolis down v1"),
  /** The whole way, on an e2e topic. */
  DIRECT(2, 4, "propolis direct v1"),
  DIRECT_SIGNED(2, 5, "propolis signed v1");

  final int level;
  final int code;
  final String keyInfo;

  Leg(int level, int code, String keyInfo) {
    this.level = level;
    this.code = code;
    this.keyInfo = keyInfo;
  }

  public int code() {
    return code;
  }
}
