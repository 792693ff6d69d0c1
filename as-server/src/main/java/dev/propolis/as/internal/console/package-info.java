/** The web console. It makes its changes through the same services as the admin API. */
@NullMarked
package dev.propolis.as.internal.console;

import org.jspecify.annotations.NullMarked;
