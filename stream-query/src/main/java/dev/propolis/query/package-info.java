/**
 * Queries over sealed streams, and the verifier of their results.
 *
 * <p>Behind {@link ResultVerifier}, a {@code Run} holds each result against the {@code Replay} of
 * the audit records, which needs the manifest and no event. docs/reference/stream-formats.md has
 * the rules.
 */
@NullMarked
package dev.propolis.query;

import org.jspecify.annotations.NullMarked;
