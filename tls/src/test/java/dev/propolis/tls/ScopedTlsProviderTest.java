package dev.propolis.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Array;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.Provider;
import java.security.Security;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import org.bouncycastle.asn1.ASN1Primitive;
import org.bouncycastle.asn1.eac.EACTags;
import org.bouncycastle.tls.TlsProtocol;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScopedTlsProviderTest {
  private final Provider jdk = Security.getProvider("SunJSSE");
  private final Provider[] providersBefore = Security.getProviders();
  private final ScopedTlsProvider scope =
      ScopedTlsProvider.install(Caller.class.getName(), Stack.NO_CONTEXT);

  @AfterEach
  void leavesTheProviderListAsItWas() {
    scope.close();
    assertThat(Security.getProviders()).containsExactly(providersBefore);
  }

  @ParameterizedTest
  @CsvSource({"TLS, TLSv1.3", "TLSv1.3, TLSv1.3", "TLSv1.2, TLSv1.2"})
  void callerGetsExportingEngines(String algorithm, String negotiated) throws Exception {
    SSLEngine server = serverFrom(Caller.run(() -> SSLContext.getInstance(algorithm)));
    SSLEngine client = Stack.clientOf(Stack.OURS.context(), "localhost");
    Link.connect(client, server);

    assertThat(server.getSession().getProtocol()).isEqualTo(negotiated);
    assertThat(Stack.export(server, Stack.NO_CONTEXT))
        .isEqualTo(Stack.export(client, Stack.NO_CONTEXT));
  }

  @Test
  void everyoneElseGetsTheJdksOwnProvider() throws Exception {
    assertThat(Caller.context().getProvider()).isNotSameAs(jdk);

    assertThat(SSLContext.getInstance("TLS").getProvider()).isSameAs(jdk);
    assertThat(Caller.run(SSLContext::getDefault).getProvider()).isSameAs(jdk);
    assertThat(Security.getProviders("SSLContext.TLS")).containsExactly(jdk);
    assertThat(Security.getProviders()).hasSize(providersBefore.length + 1);
  }

  @Test
  void staticInitialiserThatTheCallerTriggersIsOutOfScope() throws Exception {
    assertThat(Caller.run(() -> JvmWideDefault.CONTEXT).getProvider()).isSameAs(jdk);
  }

  @Test
  void uninitialisedContextMakesNoEngine() throws Exception {
    assertThatThrownBy(Caller.context()::createSSLEngine).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void closingRestoresTheJdk() throws Exception {
    scope.close();

    assertThat(Caller.context().getProvider()).isSameAs(jdk);
  }

  @Test
  void contextAcceptsNoKeyOnTheWordOfAClosedInstallation() throws Exception {
    byte[] key = Link.randomBytes(1, 32);
    KeyPair device = Identity.generate("Ed25519");
    Callable<SSLEngine> byPsk = () -> PreSharedKeyTest.client("TLSv1.2", new byte[] {1}, key);
    Callable<SSLEngine> byRawKey = () -> Stack.client("TLSv1.3", Stack.builder().rawKey(device));
    ServerOptions anyone =
        ServerOptions.NONE.withPreSharedKeys(id -> Optional.of(key)).withRawClientKeys(raw -> true);
    SSLContext listener;
    ScopedTlsProvider open = ScopedTlsProvider.install(Caller.class.getName(), anyone);
    try (open) {
      listener = Caller.context();
      Link.connect(byPsk.call(), serverFrom(listener));
      Link.connect(byRawKey.call(), Stack.serverOf(listener));
    }

    Link.assertRefused(
        Link.attempt(byPsk.call(), Stack.serverOf(listener)).server(), "unknown_psk_identity");
    Link.assertRefused(
        Link.attempt(byRawKey.call(), Stack.serverOf(listener)).server(), "certificate_unknown");
    Link.connect(Stack.JDK.client("TLSv1.3"), Stack.serverOf(listener));
  }

  @Test
  void laterInstallationReplacesAndOutlivesTheEarlier() throws Exception {
    ScopedTlsProvider later = ScopedTlsProvider.install(Caller.class.getName(), Stack.WITH_CONTEXT);
    try (later) {
      scope.close();
      SSLEngine server = serverFrom(Caller.context());
      Link.connect(Stack.JDK.client("TLSv1.3"), server);

      assertThat(Stack.export(server, Stack.WITH_CONTEXT)).hasSize(48);
      assertThatIllegalArgumentException().isThrownBy(() -> Stack.export(server, Stack.NO_CONTEXT));
    }
  }

  @Test
  void anEarlierContextFollowsEachReplacementWithItsOwnKeysAndProtocols() throws Exception {
    SSLContext listener = Caller.run(() -> SSLContext.getInstance("TLSv1.2"));
    serverFrom(listener);
    scope.close();

    for (Exporter exporter : new Exporter[] {Stack.WITH_CONTEXT, Stack.EMPTY_CONTEXT}) {
      ScopedTlsProvider later = ScopedTlsProvider.install(Caller.class.getName(), exporter);
      try (later) {
        SSLEngine client = Stack.clientOf(Stack.OURS.context(), "localhost");
        SSLEngine server = Stack.serverOf(listener);
        Link.connect(client, server);

        assertThat(Stack.export(server, exporter)).isEqualTo(Stack.export(client, exporter));
        assertThat(server.getSession().getProtocol()).isEqualTo("TLSv1.2");
      }
    }
  }

  @Test
  void installationFromAnotherClassLoaderReplacesThisOne() throws Exception {
    SSLContext listener = Caller.context();
    serverFrom(listener);
    URL[] classes =
        Stream.of(ScopedTlsProvider.class, TlsProtocol.class, ASN1Primitive.class, EACTags.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    try (URLClassLoader loader =
        new URLClassLoader(classes, ClassLoader.getPlatformClassLoader())) {
      Class<?> exporter = loader.loadClass(Exporter.class.getName());
      Object later =
          loader
              .loadClass(ScopedTlsProvider.class.getName())
              .getMethod("install", String.class, exporter.arrayType())
              .invoke(null, "another.Caller", Array.newInstance(exporter, 0));
      try {
        assertThat(Security.getProviders()).hasSize(providersBefore.length + 1);
        assertThat(Security.getProviders()[0].getClass().getClassLoader()).isSameAs(loader);
        assertThat(Caller.context().getProvider()).isSameAs(jdk);

        SSLEngine server = Stack.serverOf(listener);
        Link.connect(Stack.JDK.client("TLSv1.3"), server);
        assertThat(server.getSession())
            .isInstanceOf(loader.loadClass(ExportingSession.class.getName()));
      } finally {
        ((AutoCloseable) later).close();
      }
    }
  }

  private static SSLEngine serverFrom(SSLContext context) throws Exception {
    context.init(
        Identity.keyManagers(Identity.SERVER), new TrustManager[] {Identity.trustManager()}, null);
    return Stack.serverOf(context);
  }

  private static final class Caller {
    static SSLContext run(Callable<SSLContext> action) throws Exception {
      return action.call();
    }

    static SSLContext context() throws Exception {
      return SSLContext.getInstance("TLS");
    }
  }

  private static final class JvmWideDefault {
    static final SSLContext CONTEXT;

    static {
      try {
        CONTEXT = SSLContext.getInstance("TLS");
      } catch (GeneralSecurityException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
