package dev.propolis.query.internal.plan;

import dev.propolis.protocol.stream.Column;
import dev.propolis.query.internal.manifest.Windowing;
import java.util.List;

/** What a query asks for. {@code streams} are in their declared order. */
public record Plan(
    List<DeclaredStream> streams, Windowing windows, Relation result, List<Column> columns) {}
