/** Reads events from files as people save them. */
@NullMarked
package dev.propolis.tools.internal.stream.input;

import org.jspecify.annotations.NullMarked;
