/** The columns of a stream, as sources, queries and consumers name them. */
@NullMarked
package dev.propolis.protocol.stream;

import org.jspecify.annotations.NullMarked;
