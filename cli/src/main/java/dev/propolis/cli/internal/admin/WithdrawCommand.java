package dev.propolis.cli.internal.admin;

import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.time.Instant;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code propolis stream withdraw}. */
@Command(name = "withdraw", description = "Stop a deployed query. Its open windows are lost.")
public final class WithdrawCommand implements Callable<Integer> {
  @Mixin BrokerOptions where;

  @Parameters(paramLabel = "NAME")
  String name;

  @Override
  public Integer call() throws IOException, CommandException {
    Instant expiry = where.queries().withdraw(name).olderGrantsExpireAt().orElseThrow();
    System.out.printf(
        "%s is withdrawn; a hostile host can go on running it until %s at the latest%n",
        name, expiry);
    return 0;
  }
}
