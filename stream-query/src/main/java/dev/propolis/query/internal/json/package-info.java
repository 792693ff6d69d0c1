/** Verified results as JSON. */
@NullMarked
package dev.propolis.query.internal.json;

import org.jspecify.annotations.NullMarked;
