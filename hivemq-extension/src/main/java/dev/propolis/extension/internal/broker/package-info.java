/** What the extension needs of a connection beyond the SDK, and the one class that gets it. */
@NullMarked
package dev.propolis.extension.internal.broker;

import org.jspecify.annotations.NullMarked;
