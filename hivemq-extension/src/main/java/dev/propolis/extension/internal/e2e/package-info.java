/**
 * The broker's part in the key exchange of e2e topics. Peers trust it for nothing: it saves them
 * round trips, and shields them from junk.
 */
@NullMarked
package dev.propolis.extension.internal.e2e;

import org.jspecify.annotations.NullMarked;
