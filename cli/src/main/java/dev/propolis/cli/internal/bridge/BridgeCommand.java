package dev.propolis.cli.internal.bridge;

import picocli.CommandLine.Command;

/** {@code propolis bridge}. */
@Command(
    name = "bridge",
    description = "On a trusted host: seal for stock devices, or forward to Kafka.",
    subcommands = {SealCommand.class, KafkaCommand.class})
public final class BridgeCommand {}
