/** A query whose names and types are resolved, and its compilation into steps. */
@NullMarked
package dev.propolis.query.internal.plan;

import org.jspecify.annotations.NullMarked;
