/** Parses a query and checks its names and types. */
@NullMarked
package dev.propolis.query.internal.sql;

import org.jspecify.annotations.NullMarked;
