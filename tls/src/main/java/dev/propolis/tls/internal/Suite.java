package dev.propolis.tls.internal;

import java.util.List;
import java.util.stream.Stream;
import org.bouncycastle.tls.CipherSuite;

/** The supported cipher suites, by their standard names, in the default order of preference. */
enum Suite {
  TLS_AES_128_GCM_SHA256(CipherSuite.TLS_AES_128_GCM_SHA256, Kind.ANY_KEY),
  TLS_AES_256_GCM_SHA384(CipherSuite.TLS_AES_256_GCM_SHA384, Kind.ANY_KEY),
  TLS_CHACHA20_POLY1305_SHA256(CipherSuite.TLS_CHACHA20_POLY1305_SHA256, Kind.ANY_KEY),
  TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256(
      CipherSuite.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256, Kind.ECDHE_ECDSA),
  TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384(
      CipherSuite.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384, Kind.ECDHE_ECDSA),
  TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256(
      CipherSuite.TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256, Kind.ECDHE_ECDSA),
  TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256(
      CipherSuite.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, Kind.ECDHE_RSA),
  TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384(
      CipherSuite.TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384, Kind.ECDHE_RSA),
  TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256(
      CipherSuite.TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256, Kind.ECDHE_RSA),
  TLS_ECDHE_PSK_WITH_AES_128_GCM_SHA256(
      CipherSuite.TLS_ECDHE_PSK_WITH_AES_128_GCM_SHA256, Kind.ECDHE_PSK),
  TLS_ECDHE_PSK_WITH_AES_256_GCM_SHA384(
      CipherSuite.TLS_ECDHE_PSK_WITH_AES_256_GCM_SHA384, Kind.ECDHE_PSK),
  TLS_ECDHE_PSK_WITH_CHACHA20_POLY1305_SHA256(
      CipherSuite.TLS_ECDHE_PSK_WITH_CHACHA20_POLY1305_SHA256, Kind.ECDHE_PSK);

  private enum Kind {
    ANY_KEY,
    ECDHE_ECDSA,
    ECDHE_RSA,
    ECDHE_PSK
  }

  /** The suites that an engine's settings can name. */
  static final List<Suite> ALL = Stream.of(values()).filter(suite -> !suite.needsPsk()).toList();

  /**
   * These come with a pre-shared key and TLS 1.2, and not by name: Netty enables only names that
   * the JDK knows, and the JDK has no PSK suite.
   */
  static final List<Suite> PSK = Stream.of(values()).filter(Suite::needsPsk).toList();

  final int code;
  private final Kind kind;

  Suite(int code, Kind kind) {
    this.code = code;
    this.kind = kind;
  }

  static Suite named(String name) {
    for (Suite suite : ALL) {
      if (suite.name().equals(name)) {
        return suite;
      }
    }
    throw new IllegalArgumentException("Unsupported cipher suite " + name + "; choose from " + ALL);
  }

  static Suite withCode(int code) {
    return Stream.of(values()).filter(suite -> suite.code == code).findFirst().orElseThrow();
  }

  static String[] names(List<Suite> suites) {
    return suites.stream().map(Suite::name).toArray(String[]::new);
  }

  static int[] codes(List<Suite> suites) {
    return suites.stream().mapToInt(suite -> suite.code).toArray();
  }

  boolean needsPsk() {
    return kind == Kind.ECDHE_PSK;
  }

  /** On TLS 1.3 a key is tied to one hash, which for ours is SHA-256. */
  boolean worksWithPsk() {
    return needsPsk() || (kind == Kind.ANY_KEY && this != TLS_AES_256_GCM_SHA384);
  }

  Version version() {
    return kind == Kind.ANY_KEY ? Version.TLS_1_3 : Version.TLS_1_2;
  }

  /** Whether a server can use this suite with such a key. ECDSA includes EdDSA (RFC 8422, 2.1). */
  boolean allows(KeyKind key) {
    return kind == Kind.ANY_KEY || (kind == Kind.ECDHE_RSA) == key.isRsa();
  }

  /** What a JSSE trust manager expects as the server's {@code authType}. */
  String authType() {
    return kind == Kind.ANY_KEY ? "UNKNOWN" : kind.name();
  }
}
