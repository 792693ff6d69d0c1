package dev.propolis.cli.internal.install;

import picocli.CommandLine.Command;

/** {@code propolis init}. */
@Command(
    name = "init",
    description = "Write the configuration of an authorization server, and then of its brokers.",
    subcommands = {InitServerCommand.class, InitBrokerCommand.class})
public final class InitCommand {}
