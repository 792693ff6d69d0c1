package dev.propolis.extension.internal.ace;

import com.hivemq.extension.sdk.api.client.ClientContext;
import com.hivemq.extension.sdk.api.client.parameter.ConnectionInformation;
import com.hivemq.extension.sdk.api.client.parameter.InitializerInput;
import com.hivemq.extension.sdk.api.packets.auth.DefaultAuthorizationBehaviour;
import com.hivemq.extension.sdk.api.packets.publish.AckReasonCode;
import com.hivemq.extension.sdk.api.services.Services;
import com.hivemq.extension.sdk.api.services.intializer.ClientInitializer;
import dev.propolis.protocol.internal.wire.Printable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns away a client that an extension of higher priority admitted, since nothing guards it. */
public final class StrangerCheck implements ClientInitializer {
  private static final Logger LOG = LoggerFactory.getLogger(StrangerCheck.class);
  private static final String ADMITTED = "dev.propolis.admitted";

  static void setAdmitted(ConnectionInformation connection) {
    connection.getConnectionAttributeStore().putAsString(ADMITTED, "");
  }

  @Override
  public void initialize(InitializerInput input, ClientContext context) {
    if (input.getConnectionInformation().getConnectionAttributeStore().get(ADMITTED).isPresent()) {
      return;
    }
    // Disconnecting takes a moment, in which nothing may pass.
    context.getDefaultPermissions().clear();
    context.getDefaultPermissions().setDefaultBehaviour(DefaultAuthorizationBehaviour.DENY);
    context.addPublishInboundInterceptor(
        (in, out) -> out.preventPublishDelivery(AckReasonCode.NOT_AUTHORIZED));
    context.addPublishOutboundInterceptor((in, out) -> out.preventPublishDelivery());
    String clientId = input.getClientInformation().getClientId();
    LOG.warn("Propolis disconnects '{}', which another extension admitted", Printable.of(clientId));
    var unused = Services.clientService().disconnectClient(clientId, true);
  }
}
