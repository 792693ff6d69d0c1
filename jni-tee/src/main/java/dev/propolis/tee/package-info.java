/**
 * Calls trusted applications (TAs) through the GlobalPlatform TEE client API.
 *
 * <p>This package moves bytes and holds no policy. Start at {@link dev.propolis.tee.TeeContext}.
 */
@NullMarked
package dev.propolis.tee;

import org.jspecify.annotations.NullMarked;
