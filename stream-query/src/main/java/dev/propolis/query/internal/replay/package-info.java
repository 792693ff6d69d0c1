/**
 * Replays audit records against the manifest, without the events. docs/stream-formats.md has the
 * rules.
 */
@NullMarked
package dev.propolis.query.internal.replay;

import org.jspecify.annotations.NullMarked;
