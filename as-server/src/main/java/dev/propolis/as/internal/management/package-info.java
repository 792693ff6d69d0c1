/** Health and metrics, on a port of their own. */
@NullMarked
package dev.propolis.as.internal.management;

import org.jspecify.annotations.NullMarked;
