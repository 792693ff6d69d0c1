package dev.propolis.protocol.internal.sealed;

/** The part of its way that an envelope is on. Each has its own keys. */
public enum Leg {
  UP(1, "propolis up v1"),
  STORED(2, "propolis stored v1"),
  DOWN(3, "propolis down v1");

  final int code;
  final String keyInfo;

  Leg(int code, String keyInfo) {
    this.code = code;
    this.keyInfo = keyInfo;
  }
}
