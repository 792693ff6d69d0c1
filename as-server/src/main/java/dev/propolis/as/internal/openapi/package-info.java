/** The description of the admin API. */
@NullMarked
package dev.propolis.as.internal.openapi;

import org.jspecify.annotations.NullMarked;
