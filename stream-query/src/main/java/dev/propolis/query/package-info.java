/** Queries over sealed streams, and the verifier of their results. */
@NullMarked
package dev.propolis.query;

import org.jspecify.annotations.NullMarked;
