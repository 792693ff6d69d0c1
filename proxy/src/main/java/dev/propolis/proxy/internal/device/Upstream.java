package dev.propolis.proxy.internal.device;

import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAck;
import dev.propolis.client.internal.credentials.TokenSource;
import dev.propolis.client.internal.session.Session;
import dev.propolis.proxy.internal.broker.BrokerAdapter;
import dev.propolis.proxy.internal.queries.QueryOutputs;
import dev.propolis.proxy.internal.store.ReleasedIds;
import dev.propolis.proxy.internal.store.SessionStore;
import dev.propolis.proxy.internal.store.SubscriptionIds;

/** A device's session at the broker, once that has accepted it. */
record Upstream(
    String clientId,
    Session session,
    BrokerAdapter broker,
    Mqtt5ConnAck connAck,
    SessionStore.Folder folder,
    TokenSource login,
    QueryOutputs queries) {

  ReleasedIds releasedIds() {
    return folder.releasedIds();
  }

  SubscriptionIds subscriptionIds() {
    return folder.subscriptionIds();
  }
}
