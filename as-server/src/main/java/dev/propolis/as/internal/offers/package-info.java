/** Renews the offers of e2e subscribers that are away, for the publishers that ask. */
@NullMarked
package dev.propolis.as.internal.offers;

import org.jspecify.annotations.NullMarked;
