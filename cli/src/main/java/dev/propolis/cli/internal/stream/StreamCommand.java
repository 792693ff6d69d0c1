package dev.propolis.cli.internal.stream;

import picocli.CommandLine.Command;

/** {@code propolis stream}. */
@Command(
    name = "stream",
    description = "Analytics over sealed topics, with results that can be verified.",
    subcommands = {RunCommand.class, SendCommand.class, WatchCommand.class, VerifyCommand.class})
public final class StreamCommand {}
