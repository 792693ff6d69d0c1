/** The signed objects that tell the stream TA what to compute, and from whose events. */
@NullMarked
package dev.propolis.query.internal.manifest;

import org.jspecify.annotations.NullMarked;
