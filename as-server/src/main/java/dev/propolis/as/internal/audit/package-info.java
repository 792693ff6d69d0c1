/** The record of who changed what, and of what the server decided. */
@NullMarked
package dev.propolis.as.internal.audit;

import org.jspecify.annotations.NullMarked;
