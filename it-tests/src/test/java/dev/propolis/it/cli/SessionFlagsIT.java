package dev.propolis.it.cli;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Command;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.SharedStack;
import dev.propolis.it.support.TestStack;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Mosquitto's flags for sessions and Wills, on {@code pub} and {@code sub}. */
@ExtendWith(SharedStack.class)
class SessionFlagsIT {
  private static TestStack stack;

  @BeforeAll
  static void use(TestStack shared) {
    stack = shared;
  }

  private static Program.Result run(String command, Principal user, Object... options)
      throws Exception {
    try (Program program = start(command, user, options)) {
      return program.finish(Program.PATIENCE);
    }
  }

  private static Program start(String command, Principal user, Object... options) throws Exception {
    return new Program(
        Program.launcher(
            Stream.concat(Stream.of(command, "--config", user.config()), Stream.of(options))
                .toArray()));
  }

  @Test
  void sessionKeepsWhatNoRunHasPrintedUntilOneStartsClean() throws Exception {
    String topic = "session-flags/e2e";
    stack.api("PUT", "/protections", "filter", topic, "level", "e2e");
    Principal user = stack.add("session-flags", "session-flags/#");
    assertThat(run("sub", user, "-t", topic, "-q", 1, "-i", "desk", "-x", 600, "-W", 1).status())
        .isEqualTo(27);
    try (PropolisClient bed = user.connect()) {
      for (int number = 0; number < 5; number++) {
        bed.publish(topic, utf8(number));
      }

      run(
              "pub",
              user,
              "-t",
              "session-flags/other",
              "-m",
              "it takes nothing from the queue",
              "-q",
              1,
              "-c",
              "-i",
              "desk")
          .succeeded();
      assertThat(run("sub", user, "-t", topic, "-q", 1, "-c", "-i", "desk", "-C", 2).stdout())
          .isEqualTo("0\n1\n");
      assertThat(
              run("sub", user, "-t", topic, "-q", 1, "-c", "-i", user.name() + ":desk", "-C", 2)
                  .stdout())
          .isEqualTo("2\n3\n");
      try (Program clean =
          start("sub", user, "-t", topic, "-q", 1, "-i", "desk", "-x", 600, "-C", 1)) {
        clean.awaitOutput("subscribed to");
        bed.publish(topic, utf8("new"));
        assertThat(clean.finish(Program.PATIENCE).stdout()).isEqualTo("new\n");
      }
    }
  }

  @Test
  void willIsPublishedOnceTheKeepAliveIsMissed() throws Exception {
    String topic = "sealed/session-flags/state";
    Principal user = stack.add("will-flags", topic);
    try (PropolisClient watcher = user.connect();
        Program device =
            start(
                "sub",
                user,
                "-t",
                topic,
                "-k",
                1,
                "--will-topic",
                topic,
                "--will-payload",
                "offline",
                "--will-qos",
                1,
                "--will-retain")) {
      Collector<ReceivedMessage> live = Collector.subscribe(watcher, topic);
      device.awaitOutput("subscribed to");
      try {
        assertThat(
                new ProcessBuilder("sh", "-c", "kill -STOP " + device.handle().pid())
                    .start()
                    .waitFor())
            .isZero();
        // With the default keep-alive, the broker would wait for 90 seconds.
        await().atMost(Duration.ofSeconds(80)).until(() -> !live.rest().isEmpty());
      } finally {
        device.handle().destroyForcibly();
      }

      ReceivedMessage will = live.next();
      assertThat(List.of(text(will), will.isWill(), will.message().qos()))
          .containsExactly("offline", true, Qos.AT_LEAST_ONCE);
      assertThat(Collector.subscribe(watcher, topic).next().message().retain()).isTrue();
    }
  }

  @Test
  void badValuesAreNamed() throws Exception {
    Path config = stack.add("bad-flags", "session-flags/#").config();
    Command.run("pub", "--config", config, "-t", "a", "-n", "--will-retain")
        .failedWith("need --will-topic");
    Command.run("pub", "--config", config, "-t", "a", "-n", "-x", "soon").failedWith("-x must be");
    Command.run("pub", "--config", config, "-t", "a", "-n", "-k", 70_000).failedWith("keep-alive");
  }
}
