package dev.propolis.tools.internal.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hivemq.client.mqtt.lifecycle.MqttClientDisconnectedContext;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.Mqtt5ClientBuilder;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5ConnAckException;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5Connect;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.tls.internal.pem.PemTrust;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import dev.propolis.tools.internal.common.SmallFiles;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The broker that stock devices use, which sees their plaintext. */
public record LocalBroker(
    String url, @Nullable Path caFile, @Nullable String user, @Nullable Path passwordFile) {
  private static final Set<String> THIS_HOST = Set.of("localhost", "127.0.0.1", "[::1]");
  private static final int MAX_UNACKNOWLEDGED = 256;

  /** Returns a client that reconnects by itself, unless the broker refuses its credentials. */
  Mqtt5AsyncClient newClient(String clientId, Lifetime lifetime)
      throws IOException, CommandException {
    URI address = address();
    boolean tls = "mqtts".equals(address.getScheme());
    Mqtt5ClientBuilder builder =
        Mqtt5Client.builder()
            .identifier(clientId)
            .serverHost(address.getHost())
            .serverPort(address.getPort() >= 0 ? address.getPort() : tls ? 8883 : 1883)
            .automaticReconnect()
            .maxDelay(10, TimeUnit.SECONDS)
            .applyAutomaticReconnect()
            .addDisconnectedListener(context -> onDisconnected(context, lifetime));
    if (tls) {
      builder = builder.sslConfig().trustManagerFactory(PemTrust.factory(caFile)).applySslConfig();
    }
    if (user != null) {
      builder = builder.simpleAuth().username(user).password(password()).applySimpleAuth();
    } else if (passwordFile != null) {
      throw new CommandException("--local-password-file needs --local-user");
    }
    return builder.buildAsync();
  }

  static Mqtt5Connect connectPacket() {
    return Mqtt5Connect.builder()
        .cleanStart(false)
        .sessionExpiryInterval(Lifetime.SESSION_EXPIRY.toSeconds())
        .restrictions()
        .receiveMaximum(MAX_UNACKNOWLEDGED)
        .applyRestrictions()
        .build();
  }

  private URI address() throws CommandException {
    // The text is not quoted, as it may hold a password.
    CommandException malformed =
        new CommandException("--local must be mqtts://HOST[:PORT] or mqtt://localhost[:PORT]");
    URI address;
    try {
      address = new URI(url);
    } catch (URISyntaxException e) {
      throw malformed;
    }
    boolean plain = "mqtt".equals(address.getScheme());
    if ((!plain && !"mqtts".equals(address.getScheme()))
        || address.getHost() == null
        || address.getPort() > 65535
        || address.getUserInfo() != null
        || address.getPath().length() > 1) {
      throw malformed;
    } else if (plain && (!THIS_HOST.contains(address.getHost()) || caFile != null)) {
      throw new CommandException(
          "mqtt:// has no TLS, so it is only for localhost and takes no --local-ca; use mqtts://");
    }
    return address;
  }

  private byte[] password() throws IOException, CommandException {
    return passwordFile == null
        ? new byte[0]
        : SmallFiles.read(passwordFile, SmallFiles.MAX_SIZE).strip().getBytes(UTF_8);
  }

  private static void onDisconnected(MqttClientDisconnectedContext context, Lifetime lifetime) {
    if (context.getCause() instanceof Mqtt5ConnAckException refusal) {
      lifetime.fail(
          "the local broker refuses the bridge: " + refusal.getMqttMessage().getReasonCode());
    } else if (context.getReconnector().getAttempts() == 0) {
      Notices.say(
          "no connection to the local broker ("
              + Causes.describe(context.getCause())
              + "); trying again");
    }
  }
}
