/** Building blocks of the binary formats. */
@NullMarked
package dev.propolis.protocol.internal.wire;

import org.jspecify.annotations.NullMarked;
