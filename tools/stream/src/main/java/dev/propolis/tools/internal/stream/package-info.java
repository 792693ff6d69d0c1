/** Runs, feeds, watches and verifies queries. */
@NullMarked
package dev.propolis.tools.internal.stream;

import org.jspecify.annotations.NullMarked;
