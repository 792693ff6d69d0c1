/** Publishing and subscribing, with the flags of Mosquitto's tools. */
@NullMarked
package dev.propolis.cli.internal.messaging;

import org.jspecify.annotations.NullMarked;
