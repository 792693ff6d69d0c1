/** The secrets and keys by which clients authenticate. */
@NullMarked
package dev.propolis.as.internal.credentials;

import org.jspecify.annotations.NullMarked;
