package dev.propolis.cli.internal.stack;

import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import dev.propolis.tools.internal.common.StackFolder;
import dev.propolis.tools.internal.stack.Stack;
import dev.propolis.tools.internal.stack.Tee;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code propolis up}. */
@Command(
    name = "up",
    description =
        "Run an authorization server, a broker and a development TEE on loopback, until SIGTERM.")
public final class UpCommand implements Callable<Integer> {
  @Option(
      names = "--dir",
      required = true,
      paramLabel = "D",
      description = "Holds the stack's ports, keys and data.")
  Path dir;

  @Option(
      names = "--tee",
      paramLabel = "simulator|qemu",
      description = "Where the relay runs. Default: simulator.")
  Tee tee = Tee.SIMULATOR;

  @Option(
      names = "--token-lifetime",
      paramLabel = "SECONDS",
      description = "How long tokens and grants last. Default: 3600.")
  int tokenLifetimeSeconds = 3600;

  @Override
  public Integer call() throws IOException, CommandException, InterruptedException {
    AtomicInteger status = new AtomicInteger(0);
    Stack stack = new Stack(new StackFolder(dir));
    // The stack stops here however the command ends.
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  stack.close();
                  // A stop that was asked for is a success, which the JVM would report as 143.
                  Runtime.getRuntime().halt(status.get());
                }));
    try {
      Stack.Running running = stack.start(tee, Duration.ofSeconds(tokenLifetimeSeconds));
      Notices.say(
          "WARNING: this stack has the authorization server on the broker's machine, which protects nothing from that host");
      System.out.println("ready");
      var unused =
          running
              .serverExit()
              .thenRun(
                  () -> {
                    if (!stack.isClosed()) {
                      Notices.say("the authorization server has ended; the broker carries on");
                    }
                  });
      throw running.awaitBrokerExit();
    } catch (IOException | CommandException | RuntimeException e) {
      if (stack.isClosed()) {
        return 0;
      }
      status.set(1);
      throw e;
    }
  }
}
