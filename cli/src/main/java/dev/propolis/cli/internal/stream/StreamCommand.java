package dev.propolis.cli.internal.stream;

import dev.propolis.cli.internal.admin.DeployCommand;
import dev.propolis.cli.internal.admin.QueriesCommand;
import dev.propolis.cli.internal.admin.TableCommand;
import dev.propolis.cli.internal.admin.WithdrawCommand;
import picocli.CommandLine.Command;

/** {@code propolis stream}. */
@Command(
    name = "stream",
    description = "Analytics over sealed topics, with results that can be verified.",
    subcommands = {
      RunCommand.class,
      SendCommand.class,
      WatchCommand.class,
      VerifyCommand.class,
      DeployCommand.class,
      TableCommand.class,
      WithdrawCommand.class,
      QueriesCommand.class
    })
public final class StreamCommand {}
