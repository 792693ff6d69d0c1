package dev.propolis.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.support.Command;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import dev.propolis.protocol.internal.crypto.SigningKey;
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
        .failedWith("has another stream TA enrolled");
    Command.run("tee", "--dir", stack.dir, "enrol", "-" + "A".repeat(42), "--back-end", "simulator")
        .failedWith("already has the relay " + key, "tee replace");
    Command.run("tee", "--dir", stack.dir, "replace", "short", "--back-end", "simulator")
        .failedWith("X25519 key of 32 bytes");

    assertThat(Command.run("tee", "--dir", stack.dir, "show").succeeded().stdout())
        .isEqualTo(
            "enrolled: "
                + key
                + " (simulator)\nenrolled stream TA: "
                + streamKey
                + "\nrunning: "
                + key
                + "\nthe keys match\n");
  }
}
