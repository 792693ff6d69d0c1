package dev.propolis.tls.internal;

import java.util.Arrays;
import java.util.List;
import org.bouncycastle.tls.ProtocolVersion;
import org.bouncycastle.tls.TlsContext;
import org.bouncycastle.tls.TlsUtils;

/** The supported protocol versions, newest first. */
enum Version {
  TLS_1_3("TLSv1.3"),
  TLS_1_2("TLSv1.2");

  static final List<Version> ALL = List.of(values());

  final String standardName;

  Version(String standardName) {
    this.standardName = standardName;
  }

  static Version named(String name) {
    for (Version version : ALL) {
      if (version.standardName.equals(name)) {
        return version;
      }
    }
    throw new IllegalArgumentException(
        "Unsupported protocol " + name + "; choose from " + Arrays.toString(names(ALL)));
  }

  static Version negotiatedIn(TlsContext context) {
    return TlsUtils.isTLSv13(context) ? TLS_1_3 : TLS_1_2;
  }

  /** The versions that have one of these suites, newest first. */
  static ProtocolVersion[] codesFor(List<Suite> suites) {
    return ALL.stream()
        .filter(version -> suites.stream().anyMatch(suite -> suite.version() == version))
        .map(Version::code)
        .toArray(ProtocolVersion[]::new);
  }

  static String[] names(List<Version> versions) {
    return versions.stream().map(version -> version.standardName).toArray(String[]::new);
  }

  ProtocolVersion code() {
    return this == TLS_1_3 ? ProtocolVersion.TLSv13 : ProtocolVersion.TLSv12;
  }
}
