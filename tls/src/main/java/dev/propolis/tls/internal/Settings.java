package dev.propolis.tls.internal;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.net.ssl.SNIMatcher;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** An engine's configuration. A handshake works on a copy, taken when it starts. */
final class Settings implements Cloneable {
  enum ClientAuth {
    NONE,
    WANT,
    NEED
  }

  /** The JSSE name for the host name rules of RFC 2818. */
  private static final String HTTPS = "HTTPS";

  boolean client;
  ClientAuth clientAuth = ClientAuth.NONE;
  List<Version> versions = Version.ALL;
  List<Suite> suites = Suite.ALL;
  boolean preferLocalSuites = true;
  boolean sessionCreation = true;

  /** Whether a server checks its client's name. A client checks its server's regardless. */
  boolean identifyClient;

  /** Null until the caller sets them, which leaves the peer host as the name to indicate. */
  @Nullable List<SNIServerName> serverNames;

  List<SNIMatcher> sniMatchers = List.of();
  List<String> applicationProtocols = List.of();
  @Nullable BiFunction<SSLEngine, List<String>, String> applicationProtocolSelector;

  private Settings() {}

  static Settings defaults(List<Version> versions) {
    Settings settings = new Settings();
    settings.versions = versions;
    return settings;
  }

  /** Every field is immutable, so a shallow copy shares nothing that can change. */
  Settings copy() {
    try {
      return (Settings) clone();
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }

  void enableVersions(String @Nullable [] names) {
    versions = parse(names, Version::named);
  }

  void enableSuites(String @Nullable [] names) {
    suites = parse(names, Suite::named);
  }

  private static <T> List<T> parse(String @Nullable [] names, Function<String, T> parser) {
    if (names == null) {
      throw new IllegalArgumentException("The list of names is null");
    }
    return Stream.of(names).map(parser).distinct().toList();
  }

  /** The enabled suites that belong to an enabled version, in the caller's order. */
  List<Suite> usableSuites() {
    return suites.stream().filter(suite -> versions.contains(suite.version())).toList();
  }

  /** The usable suites, and those for pre-shared keys if TLS 1.2 is usable. */
  List<Suite> usableSuitesWithPsk() {
    List<Suite> usable = usableSuites();
    return usable.stream().anyMatch(suite -> suite.version() == Version.TLS_1_2)
        ? Stream.concat(usable.stream(), Suite.PSK.stream()).toList()
        : usable;
  }

  SSLParameters toParameters() {
    SSLParameters parameters = new SSLParameters(Suite.names(suites), Version.names(versions));
    if (clientAuth == ClientAuth.NEED) {
      parameters.setNeedClientAuth(true);
    } else {
      parameters.setWantClientAuth(clientAuth == ClientAuth.WANT);
    }
    parameters.setUseCipherSuitesOrder(preferLocalSuites);
    parameters.setEndpointIdentificationAlgorithm(client || identifyClient ? HTTPS : null);
    parameters.setServerNames(serverNames);
    parameters.setSNIMatchers(sniMatchers);
    parameters.setApplicationProtocols(applicationProtocols.toArray(String[]::new));
    return parameters;
  }

  /** Returns a copy with the parameters applied, so that refused ones change nothing. */
  Settings with(SSLParameters parameters) {
    if (parameters.getAlgorithmConstraints() != null) {
      throw new IllegalArgumentException(
          "Algorithm constraints are unsupported; narrow the enabled protocols and cipher suites");
    }
    Settings next = copy();
    if (parameters.getProtocols() != null) {
      next.enableVersions(parameters.getProtocols());
    }
    if (parameters.getCipherSuites() != null) {
      next.enableSuites(parameters.getCipherSuites());
    }
    if (parameters.getNeedClientAuth()) {
      next.clientAuth = ClientAuth.NEED;
    } else {
      next.clientAuth = parameters.getWantClientAuth() ? ClientAuth.WANT : ClientAuth.NONE;
    }
    next.preferLocalSuites = parameters.getUseCipherSuitesOrder();
    next.identifyClient = asksForIdentification(parameters.getEndpointIdentificationAlgorithm());
    if (parameters.getServerNames() != null) {
      next.serverNames = List.copyOf(parameters.getServerNames());
    }
    if (parameters.getSNIMatchers() != null) {
      next.sniMatchers = List.copyOf(parameters.getSNIMatchers());
    }
    next.applicationProtocols = List.of(parameters.getApplicationProtocols());
    return next;
  }

  private static boolean asksForIdentification(@Nullable String algorithm) {
    if (algorithm == null || algorithm.isEmpty()) {
      return false;
    }
    if (!algorithm.equalsIgnoreCase(HTTPS)) {
      throw new IllegalArgumentException(
          "Unsupported endpoint identification algorithm " + algorithm + "; use " + HTTPS);
    }
    return true;
  }
}
