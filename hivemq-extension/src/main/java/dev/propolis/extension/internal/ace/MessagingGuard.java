package dev.propolis.extension.internal.ace;

import dev.propolis.extension.internal.activity.Roster;
import dev.propolis.extension.internal.broker.Connection;
import dev.propolis.extension.internal.broker.Message;
import dev.propolis.extension.internal.broker.Refusal;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.extension.internal.e2e.KeyExchange;
import dev.propolis.extension.internal.sealed.StoredForm;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A guard whose client may exchange messages, and so take part in the key exchange of e2e topics.
 */
abstract class MessagingGuard extends Guard {
  private static final Refusal UPGRADE =
      new Refusal(
          Refusal.Code.IMPLEMENTATION_SPECIFIC_ERROR,
          RefusalReason.UPGRADE_NEEDED,
          "this client cannot read version 2 of the envelope; upgrade it");

  private volatile boolean outdated;
  private volatile boolean readsEnvelopes;
  private volatile Roster.Arrival arrival = new Roster.Arrival("", Roster.Arrival.NO_PROOF);

  // The connection's thread alone uses it.
  private Roster.@Nullable Entry listed;

  MessagingGuard(Connection connection, ResourceServer resourceServer) {
    super(connection, resourceServer);
  }

  abstract KeyExchange keyExchange();

  /** Returns the token's subject, or an empty text if there is no token. */
  abstract String principal();

  /** Call it before admitting the client. */
  final void setArrival(Roster.Arrival how) {
    arrival = how;
  }

  /**
   * Notes that CONNECT has not said which envelopes the client reads. Call it before admitting it.
   */
  final void setOutdated() {
    // MQTT 3.1.1 has no way to say it.
    outdated = connection.isMqtt5();
  }

  /** Notes that CONNECT has said so, which no stock client does. */
  final void setReadsEnvelopes() {
    readsEnvelopes = true;
  }

  final boolean readsEnvelopes() {
    return readsEnvelopes;
  }

  /** Tells a client that would drop this message to upgrade, and keeps the message for then. */
  final boolean turnsAway(Message.Delivery delivery) {
    if (!outdated || !isBeyondVersion1(delivery)) {
      return false;
    }
    disconnect(delivery.topic(), UPGRADE);
    delivery.keepQueued();
    return true;
  }

  /**
   * Sends a message that is not sealed. A client that has made no offer does not mean to open it.
   */
  final void send(Message.Delivery delivery) {
    if (!(outdated && keyExchange().hasOfferedFor(delivery.topic()) && turnsAway(delivery))) {
      keyExchange().send(delivery);
    }
  }

  private static boolean isBeyondVersion1(Message.Delivery delivery) {
    String sealedProperty = delivery.sealedProperty();
    try {
      return (sealedProperty == null
              ? WireReader.object(ObjectType.ENVELOPE, delivery.payload()).version()
              : StoredForm.read(delivery.payload(), sealedProperty).version())
          > 1;
    } catch (FormatException e) {
      return false;
    }
  }

  /** Checks the ClientHello extension, if there is one, against CONNECT's proof. */
  final void checkClientHello(@Nullable String proof) throws RefusedException {
    TlsEvidence tls = TlsEvidence.of(connection);
    Optional<byte[]> extension = tls.helloExtension();
    if (extension.isPresent()) {
      keyExchange().checkClientHello(extension.get(), proof, tls::exporterValue);
    }
  }

  @Override
  public void onAdmitted() {
    // One that has closed would never leave the roster.
    if (connection.isOpen()) {
      listed =
          resourceServer
              .connections()
              .roster()
              .enter(principal(), connection.clientId(), arrival, resourceServer.clock().instant());
    }
    keyExchange().onAdmitted();
  }

  @Override
  public final void onSubscribed(String filter) {
    if (listed != null) {
      listed.onSubscribed();
    }
    try {
      keyExchange().onSubscribed(filter);
    } catch (RefusedException e) {
      disconnect(filter, e.refusal());
    }
  }

  @Override
  public void onClosed() {
    super.onClosed();
    if (listed != null) {
      resourceServer.connections().roster().leave(listed);
    }
    keyExchange().close();
  }
}
