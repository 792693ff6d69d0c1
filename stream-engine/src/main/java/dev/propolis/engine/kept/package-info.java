/** Keeps what a query has been sent, so that its results are exact after a restart. */
@NullMarked
package dev.propolis.engine.kept;

import org.jspecify.annotations.NullMarked;
