package dev.propolis.extension.internal.hivemq;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.SettableFuture;
import com.hivemq.bootstrap.ClientConnectionContext;
import com.hivemq.bootstrap.netty.ChannelHandlerNames;
import com.hivemq.extension.sdk.api.client.parameter.ClientInformation;
import com.hivemq.extensions.client.parameter.ClientInformationImpl;
import com.hivemq.mqtt.callback.PublishStatusFutureCallback;
import com.hivemq.mqtt.event.PublishDroppedEvent;
import com.hivemq.mqtt.handler.publish.PublishStatus;
import com.hivemq.mqtt.message.publish.PUBLISH;
import com.hivemq.mqtt.message.publish.PublishWithFuture;
import com.hivemq.mqtt.message.subscribe.SUBSCRIBE;
import dev.propolis.extension.internal.config.StartException;

/**
 * Checks that this broker has the internals that the adapters use. It needs no running broker, so
 * the doctor runs it too.
 */
public final class HiveMqFit {
  private HiveMqFit() {}

  public static void check() throws StartException {
    try {
      Class.forName(BrokerAdapter.TLS_CONTEXT_FACTORY, false, HiveMqFit.class.getClassLoader());
      requireHandlerName("INTERCEPTOR_HANDLER", ChannelHandlerNames.INTERCEPTOR_HANDLER);
      requireHandlerName(
          "PLUGIN_INITIALIZER_HANDLER", ChannelHandlerNames.PLUGIN_INITIALIZER_HANDLER);
      requireHandlerName("MESSAGE_EXPIRY_HANDLER", ChannelHandlerNames.MESSAGE_EXPIRY_HANDLER);
      requireNonNull(ClientConnectionContext.class.getMethod("getAuthConnect"));
      requireNonNull(ClientConnectionContext.class.getMethod("setPreventLwt", boolean.class));
      requireNonNull(
          ClientConnectionContext.class.getMethod("setClientSessionExpiryInterval", Long.class));
      requireNonNull(ClientConnectionContext.class.getMethod("isClientIdAssigned"));
      requireNonNull(ClientConnectionContext.class.getMethod("setClientId", String.class));
      requireNonNull(
          ClientConnectionContext.class.getMethod(
              "setExtensionClientInformation", ClientInformation.class));
      requireNonNull(new ClientInformationImpl("id").getClientId());
      requireNonNull(PrivateFields.CHANNEL);
      PUBLISH sample = PacketForms.atMostOnce("t").build();
      requireNonNull(
          new PublishDroppedEvent(PacketForms.sealedCopy(sample, new byte[0], "", null))
              .getMessage());
      requireNonNull(
          new SUBSCRIBE(sample.getUserProperties(), ImmutableList.of(), 1, -1).getTopics());
      SettableFuture<PublishStatus> status = SettableFuture.create();
      Futures.addCallback(
          status,
          new PublishStatusFutureCallback(null, true, "g/t", sample, null, null, ""),
          Runnable::run);
      requireNonNull(SharedMessage.in(new PublishWithFuture(sample, status, false)));
    } catch (ReflectiveOperationException | LinkageError | RuntimeException e) {
      throw unsupported(e);
    }
  }

  /** The compiler has copied the constants into the adapters. */
  private static void requireHandlerName(String constant, String compiledIn)
      throws ReflectiveOperationException {
    if (!compiledIn.equals(ChannelHandlerNames.class.getField(constant).get(null))) {
      throw new NoSuchFieldException(constant + " has another value");
    }
  }

  static StartException unsupported(Throwable cause) {
    return new StartException(
        "this HiveMQ is not supported; Propolis is built for HiveMQ CE 2025.5 (" + cause + ")");
  }
}
