/** What the other modules do with a query beyond its API. */
@NullMarked
package dev.propolis.query.internal;

import org.jspecify.annotations.NullMarked;
