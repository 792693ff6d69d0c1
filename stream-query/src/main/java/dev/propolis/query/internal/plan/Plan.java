package dev.propolis.query.internal.plan;

import dev.propolis.protocol.stream.Column;
import dev.propolis.query.internal.manifest.LookupTable;
import dev.propolis.query.internal.manifest.Windowing;
import java.util.List;
import java.util.Optional;

/** What a query asks for. {@code streams} are in their declared order. */
public record Plan(
    List<DeclaredStream> streams,
    Windowing windows,
    Relation result,
    List<Column> columns,
    Optional<LookupTable> table) {}
