package dev.propolis.query.internal.plan;

import dev.propolis.protocol.stream.Column;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What {@code CREATE STREAM} says. {@code time} is one of the columns. */
public record DeclaredStream(
    String name,
    List<Column> columns,
    String topic,
    Column time,
    Duration lateness,
    Optional<String> role) {}
