package dev.propolis.extension.internal.ace;

import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.extension.internal.e2e.KeyExchange;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A guard whose client may exchange messages, and so take part in the key exchange of e2e topics.
 */
abstract class MessagingGuard extends Guard {
  MessagingGuard(Connection connection, Admission admission) {
    super(connection, admission);
  }

  abstract KeyExchange keyExchange();

  /** Checks the TLS hello extension, if there is one, against CONNECT's proof. */
  final void settleTlsHello(@Nullable String proof) throws RefusedException {
    TlsEvidence tls = TlsEvidence.of(connection);
    Optional<byte[]> extension = tls.helloExtension();
    if (extension.isPresent()) {
      keyExchange().settle(extension.get(), proof, tls::exporterValue);
    }
  }

  @Override
  public final void onAdmitted() {
    keyExchange().onAdmitted();
  }

  @Override
  public final void onSubscribed(String filter) {
    try {
      keyExchange().onSubscribed(filter);
    } catch (RefusedException e) {
      disconnect(filter, e.refusal());
    }
  }

  @Override
  public void onClosed() {
    super.onClosed();
    keyExchange().close();
  }
}
