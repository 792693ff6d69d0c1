package dev.propolis.extension.internal.ace;

import com.hivemq.extension.sdk.api.client.parameter.ConnectionInformation;
import com.hivemq.extension.sdk.api.interceptor.connect.ConnectInboundInterceptor;
import com.hivemq.extension.sdk.api.interceptor.connect.parameter.ConnectInboundInput;
import com.hivemq.extension.sdk.api.interceptor.connect.parameter.ConnectInboundOutput;
import com.hivemq.extension.sdk.api.packets.publish.ModifiableConnectPacket;
import dev.propolis.extension.internal.config.ExtensionConfig;
import dev.propolis.extension.internal.hivemq.BrokerAdapter;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.wire.Base64Url;
import java.util.Optional;

/**
 * Gives a client that has come only to upload a token a throwaway session. It has proved nothing,
 * so it must not take over or clean the session that it names.
 */
public final class UploaderIds implements ConnectInboundInterceptor {
  private static final String ISSUED = "dev.propolis.uploader";

  private final ResourceServer resourceServer;

  public UploaderIds(ResourceServer resourceServer) {
    this.resourceServer = resourceServer;
  }

  static boolean wasIssued(ConnectionInformation connection, String clientId) {
    return connection
        .getConnectionAttributeStore()
        .getAsString(ISSUED)
        .equals(Optional.of(clientId));
  }

  @Override
  public void onConnect(ConnectInboundInput input, ConnectInboundOutput output) {
    ConnectionInformation information = input.getConnectionInformation();
    ModifiableConnectPacket connect = output.getConnectPacket();
    if (resourceServer.tokenless(information) == ExtensionConfig.Tokenless.AUTHZ_INFO
        && connect.getAuthenticationMethod().isEmpty()
        && connect.getUserName().isEmpty()
        && !TlsEvidence.of(BrokerAdapter.of(information, connect.getClientId())).namesToken()) {
      // No name starts with '$'.
      String clientId = "$upload:" + Base64Url.encode(Entropy.bytes(16));
      connect.setClientId(clientId);
      connect.setCleanStart(true);
      connect.setSessionExpiryInterval(0);
      information.getConnectionAttributeStore().putAsString(ISSUED, clientId);
    }
  }
}
