package dev.propolis.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.support.Command;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.crypto.SigningKey;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedStack.class)
class TeeCommandIT {
  @Test
  void refusedChangesLeaveTheRunningRelayEnrolled(TestStack stack) throws Exception {
    String key = stack.get("relay_key");
    assertThat(stack.brokerLog()).contains("has the public key " + key);

    Object streamKey = stack.api("GET", "/brokers/broker").get("stream_key");
    assertThat(stack.brokerLog()).contains("stream TA has the public key " + streamKey);
    Command.run("tee", "--dir", stack.dir, "enrol-stream", SigningKey.generate().verifyingKey())
        .failedWith("has not endorsed this key");
    Command.run("tee", "--dir", stack.dir, "enrol", "-" + "A".repeat(42), "--back-end", "simulator")
        .failedWith("already has the relay " + key, "tee replace-device");
    Command.run("tee", "--dir", stack.dir, "enrol-stream", streamKey).succeeded();
    Command.run(
            "tee", "--dir", stack.dir, "replace", "C" + "A".repeat(42), "--back-end", "simulator")
        .failedWith("has not endorsed this key", "a key of its own");
    Command.run("tee", "--dir", stack.dir, "replace", "short", "--back-end", "simulator")
        .failedWith("X25519 key of 32 bytes");

    Object device =
        ((Map<?, ?>) stack.api("GET", "/brokers/broker").get("device")).get("public_key");
    assertThat(stack.brokerLog()).contains("has the device key " + device);
    // Other classes' brokers may have reported since, which adds a warning.
    assertThat(Command.run("tee", "--dir", stack.dir, "show").succeeded().stdout())
        .startsWith(
            "enrolled: %s (simulator)\nenrolled stream TA: %s\npinned device: %s\n"
                .formatted(key, streamKey, device))
        .endsWith("running: " + key + "\nthe keys match\n");
  }
}
