package dev.propolis.client.internal.transport;

import static java.util.Objects.requireNonNull;

import com.hivemq.client.mqtt.datatypes.MqttUtf8String;
import com.hivemq.client.mqtt.mqtt5.Mqtt5ClientConfig;
import com.hivemq.client.mqtt.mqtt5.auth.Mqtt5EnhancedAuthMechanism;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperties;
import com.hivemq.client.mqtt.mqtt5.message.auth.Mqtt5Auth;
import com.hivemq.client.mqtt.mqtt5.message.auth.Mqtt5AuthBuilder;
import com.hivemq.client.mqtt.mqtt5.message.auth.Mqtt5EnhancedAuthBuilder;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5Connect;
import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAck;
import com.hivemq.client.mqtt.mqtt5.message.disconnect.Mqtt5Disconnect;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.protocol.internal.ace.AuthenticationData;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The client's side of RFC 9431 sections 2.2.4.2 and 4. Failures reach the caller's future. */
public final class AceMechanism implements Mqtt5EnhancedAuthMechanism {
  private static final int RENEWAL_TIMEOUT_SECONDS = 30;
  private static final int MAX_TIMEOUT_SECONDS = 65_535;

  private final @Nullable Supplier<Credentials> credentials;
  private final @Nullable Supplier<byte[]> exporterValue;
  private final Consumer<Mqtt5UserProperties> hints;
  private final Runnable onAdmitted;

  // With an Authentication Method, the MQTT client goes by this and ignores its own limit for
  // CONNACK.
  private int timeoutSeconds;
  // A challenge is bound to no connection, so only one that we have asked for is answered.
  private @Nullable Credentials awaitingChallenge;

  /** Without credentials it sends the method alone, which asks the broker for its hint. */
  AceMechanism(
      @Nullable Supplier<Credentials> credentials,
      @Nullable Supplier<byte[]> exporterValue,
      Consumer<Mqtt5UserProperties> hints,
      Runnable onAdmitted,
      long connAckMillis) {
    timeoutSeconds = (int) Math.min(MAX_TIMEOUT_SECONDS, (connAckMillis + 999) / 1000);
    this.onAdmitted = onAdmitted;
    this.credentials = credentials;
    this.hints = hints;
    this.exporterValue = exporterValue;
  }

  @Override
  public MqttUtf8String getMethod() {
    return MqttUtf8String.of(AuthenticationData.METHOD);
  }

  @Override
  public int getTimeout() {
    return timeoutSeconds;
  }

  @Override
  public CompletableFuture<Void> onAuth(
      Mqtt5ClientConfig config, Mqtt5Connect connect, Mqtt5EnhancedAuthBuilder auth) {
    if (credentials == null) {
      return CompletableFuture.completedFuture(null);
    }
    if (exporterValue == null) {
      auth.data(askForChallenge());
    } else {
      Credentials current = credentials.get();
      awaitingChallenge = null;
      auth.data(
          AuthenticationData.withProof(
              current.token(), current.prover().apply(exporterValue.get())));
    }
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public CompletableFuture<Void> onReAuth(Mqtt5ClientConfig config, Mqtt5AuthBuilder auth) {
    auth.data(askForChallenge());
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public CompletableFuture<Boolean> onContinue(
      Mqtt5ClientConfig config, Mqtt5Auth challenge, Mqtt5AuthBuilder auth) {
    Credentials asked = awaitingChallenge;
    awaitingChallenge = null;
    if (asked == null) {
      return CompletableFuture.completedFuture(false);
    }
    byte[] brokerNonce = challenge.getData().map(Bytes::remainingIn).orElse(new byte[0]);
    try {
      auth.data(
          AuthenticationData.answerChallenge(
              brokerNonce, Entropy.bytes(AuthenticationData.NONCE_SIZE), asked.prover()));
      return CompletableFuture.completedFuture(true);
    } catch (FormatException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  @Override
  public CompletableFuture<Boolean> onAuthSuccess(Mqtt5ClientConfig config, Mqtt5ConnAck connAck) {
    hints.accept(connAck.getUserProperties());
    timeoutSeconds = RENEWAL_TIMEOUT_SECONDS;
    onAdmitted.run();
    return CompletableFuture.completedFuture(true);
  }

  @Override
  public CompletableFuture<Boolean> onReAuthSuccess(Mqtt5ClientConfig config, Mqtt5Auth auth) {
    hints.accept(auth.getUserProperties());
    return CompletableFuture.completedFuture(true);
  }

  @Override
  public void onAuthRejected(Mqtt5ClientConfig config, Mqtt5ConnAck connAck) {
    hints.accept(connAck.getUserProperties());
  }

  @Override
  public void onReAuthRejected(Mqtt5ClientConfig config, Mqtt5Disconnect disconnect) {
    hints.accept(disconnect.getUserProperties());
  }

  @Override
  public void onAuthError(Mqtt5ClientConfig config, Throwable cause) {}

  @Override
  public void onReAuthError(Mqtt5ClientConfig config, Throwable cause) {}

  private byte[] askForChallenge() {
    Credentials current = requireNonNull(credentials).get();
    awaitingChallenge = current;
    return AuthenticationData.askingForChallenge(current.token());
  }
}
