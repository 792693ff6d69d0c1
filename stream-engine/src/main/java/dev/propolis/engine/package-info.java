/** The control plane of stream analytics. It is trusted for nothing, and sees no event. */
@NullMarked
package dev.propolis.engine;

import org.jspecify.annotations.NullMarked;
