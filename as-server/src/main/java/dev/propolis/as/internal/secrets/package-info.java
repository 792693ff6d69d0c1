/** The secrets that callers authenticate with. */
@NullMarked
package dev.propolis.as.internal.secrets;

import org.jspecify.annotations.NullMarked;
