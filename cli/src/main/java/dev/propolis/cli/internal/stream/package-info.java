/** The commands that run, feed, watch and verify queries. */
@NullMarked
package dev.propolis.cli.internal.stream;

import org.jspecify.annotations.NullMarked;
