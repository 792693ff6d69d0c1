/** The encryption of private keys in the database. */
@NullMarked
package dev.propolis.as.internal.vault;

import org.jspecify.annotations.NullMarked;
