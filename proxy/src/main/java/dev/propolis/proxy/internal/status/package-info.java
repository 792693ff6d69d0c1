/** The proxy's log and metrics. */
@NullMarked
package dev.propolis.proxy.internal.status;

import org.jspecify.annotations.NullMarked;
