/** Deploys queries, signs their manifests and memberships, and grants the stream TA its rights. */
@NullMarked
package dev.propolis.as.internal.queries;

import org.jspecify.annotations.NullMarked;
