/** The local accounts of the people who use the console. */
@NullMarked
package dev.propolis.as.internal.accounts;

import org.jspecify.annotations.NullMarked;
