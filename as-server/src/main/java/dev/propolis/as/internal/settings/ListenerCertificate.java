package dev.propolis.as.internal.settings;

import static java.util.Objects.requireNonNull;

import jakarta.annotation.PreDestroy;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleKey;
import org.springframework.boot.ssl.SslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStore;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.web.server.AbstractConfigurableWebServerFactory;
import org.springframework.boot.web.server.Ssl;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.boot.web.server.WebServerSslBundle;
import org.springframework.boot.web.server.context.WebServerInitializedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/**
 * The certificate that this server shows, which follows its files. Open connections stay. Spring's
 * own reloading would take a key that is not the certificate's, and misses files behind a link.
 */
@Component
public final class ListenerCertificate
    implements WebServerFactoryCustomizer<AbstractConfigurableWebServerFactory> {
  private static final Logger LOG = LoggerFactory.getLogger(ListenerCertificate.class);
  private static final String BUNDLE = "listener";

  private final ListenerFiles files;
  private final Clock clock;
  private final DefaultSslBundleRegistry bundles = new DefaultSslBundleRegistry();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          task -> {
            Thread thread = new Thread(task, "propolis-certificate");
            thread.setDaemon(true);
            return thread;
          });

  private volatile ListenerFiles.Identity shown;
  private int failedLooks;

  ListenerCertificate(Environment environment, Clock clock) {
    files = new ListenerFiles(environment);
    this.clock = clock;
    shown = files.read();
  }

  public X509Certificate current() {
    return shown.chain().get(0);
  }

  /** Spring has applied the {@code server.ssl} settings by now, since this comes last. */
  @Override
  public void customize(AbstractConfigurableWebServerFactory factory) {
    Ssl configured = requireNonNull(factory.getSsl());
    bundles.registerBundle(BUNDLE, showing(shown, WebServerSslBundle.get(configured)));
    Ssl replaceable = Ssl.forBundle(BUNDLE);
    replaceable.setClientAuth(configured.getClientAuth());
    factory.setSsl(replaceable);
    factory.setSslBundles(bundles);
  }

  @EventListener
  void follow(WebServerInitializedEvent started) {
    // The management port has an event of its own.
    if (started.getApplicationContext().getServerNamespace() == null) {
      var unused = timer.scheduleWithFixedDelay(this::look, 1, 1, TimeUnit.SECONDS);
    }
  }

  @PreDestroy
  void stop() {
    timer.shutdownNow();
  }

  private void look() {
    try {
      ListenerFiles.Identity found = files.read();
      if (!found.equals(shown)) {
        ListenerSettings.checkValidity(found.chain().get(0), clock);
        if (found.chain().get(0).getNotBefore().toInstant().isAfter(clock.instant())) {
          throw new BadSettingException(
              ListenerFiles.CERTIFICATE, "names a certificate that is not valid yet");
        }
        bundles.updateBundle(BUNDLE, showing(found, bundles.getBundle(BUNDLE)));
        shown = found;
        LOG.info(
            "The server shows a new certificate, valid until {}",
            current().getNotAfter().toInstant());
      }
      failedLooks = 0;
    } catch (RuntimeException e) {
      // One look can fall between the writes of the two files.
      if (++failedLooks == 2) {
        LOG.error(
            "The server keeps its last good certificate: {}",
            e instanceof BadSettingException ? e.getMessage() : e.getClass().getName());
      }
    }
  }

  private static SslBundle showing(ListenerFiles.Identity identity, SslBundle otherwise) {
    SslStoreBundle keys =
        new PemSslStoreBundle(PemSslStore.of(identity.chain(), identity.key()), null);
    return SslBundle.of(
        SslStoreBundle.of(keys.getKeyStore(), null, otherwise.getStores().getTrustStore()),
        SslBundleKey.NONE,
        otherwise.getOptions(),
        otherwise.getProtocol());
  }
}
