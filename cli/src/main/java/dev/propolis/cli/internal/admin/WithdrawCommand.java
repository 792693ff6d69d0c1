package dev.propolis.cli.internal.admin;

import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code propolis stream withdraw}. */
@Command(name = "withdraw", description = "Stop a deployed query. Its open windows are lost.")
public final class WithdrawCommand implements Callable<Integer> {
  @Mixin DeploymentOptions where;

  @Parameters(paramLabel = "NAME")
  String name;

  @Override
  public Integer call() throws IOException, CommandException {
    String expiry = where.open().withdraw(name).text("older_grants_expire_at");
    System.out.println(
        name
            + " is withdrawn; a hostile host can go on running it until "
            + expiry
            + " at the latest");
    return 0;
  }
}
