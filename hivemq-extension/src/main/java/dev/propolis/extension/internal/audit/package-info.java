/** The audit log of what the extension has decided. */
@NullMarked
package dev.propolis.extension.internal.audit;

import org.jspecify.annotations.NullMarked;
