/** What the extension needs of a broker beyond the SDK: connections, packets and queues. */
@NullMarked
package dev.propolis.extension.internal.broker;

import org.jspecify.annotations.NullMarked;
