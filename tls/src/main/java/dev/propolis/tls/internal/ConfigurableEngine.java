package dev.propolis.tls.internal;

import dev.propolis.tls.internal.Settings.ClientAuth;
import java.util.List;
import java.util.function.BiFunction;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** The getters and setters of {@link SSLEngine}, apart from the state machine in {@link Engine}. */
abstract class ConfigurableEngine extends SSLEngine {
  private Settings settings;
  private boolean roleFixed;

  ConfigurableEngine(Settings settings, @Nullable String host, int port) {
    super(host, port);
    this.settings = settings;
  }

  /** Returns the settings for the handshake. The role cannot change afterwards. */
  final synchronized Settings freezeSettings() {
    roleFixed = true;
    return settings.copy();
  }

  @Override
  public final synchronized void setUseClientMode(boolean client) {
    if (roleFixed && client != settings.client) {
      throw new IllegalArgumentException("The role cannot change once the handshake has begun");
    }
    settings.client = client;
  }

  @Override
  public final synchronized boolean getUseClientMode() {
    return settings.client;
  }

  @Override
  public final String[] getSupportedProtocols() {
    return Version.names(Version.ALL);
  }

  @Override
  public final synchronized String[] getEnabledProtocols() {
    return Version.names(settings.versions);
  }

  @Override
  public final synchronized void setEnabledProtocols(String[] protocols) {
    settings.enableVersions(protocols);
  }

  @Override
  public final String[] getSupportedCipherSuites() {
    return Suite.names(Suite.ALL);
  }

  @Override
  public final synchronized String[] getEnabledCipherSuites() {
    return Suite.names(settings.suites);
  }

  @Override
  public final synchronized void setEnabledCipherSuites(String[] suites) {
    settings.enableSuites(suites);
  }

  @Override
  public final synchronized void setNeedClientAuth(boolean need) {
    settings.clientAuth = need ? ClientAuth.NEED : ClientAuth.NONE;
  }

  @Override
  public final synchronized boolean getNeedClientAuth() {
    return settings.clientAuth == ClientAuth.NEED;
  }

  @Override
  public final synchronized void setWantClientAuth(boolean want) {
    settings.clientAuth = want ? ClientAuth.WANT : ClientAuth.NONE;
  }

  @Override
  public final synchronized boolean getWantClientAuth() {
    return settings.clientAuth == ClientAuth.WANT;
  }

  @Override
  public final synchronized void setEnableSessionCreation(boolean enable) {
    settings.sessionCreation = enable;
  }

  @Override
  public final synchronized boolean getEnableSessionCreation() {
    return settings.sessionCreation;
  }

  @Override
  public final synchronized SSLParameters getSSLParameters() {
    return settings.toParameters();
  }

  @Override
  public final synchronized void setSSLParameters(SSLParameters parameters) {
    settings = settings.with(parameters);
  }

  @Override
  public final synchronized void setHandshakeApplicationProtocolSelector(
      @Nullable BiFunction<SSLEngine, List<String>, String> selector) {
    settings.applicationProtocolSelector = selector;
  }

  @Override
  public final synchronized @Nullable BiFunction<SSLEngine, List<String>, String>
      getHandshakeApplicationProtocolSelector() {
    return settings.applicationProtocolSelector;
  }
}
